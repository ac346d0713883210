#include "Core/BlockIO/BlockList.h"

#include "Core/Base/Error.h"
#include "Core/Parallel/Values.h"

#include <filesystem>
#include <set>

namespace sluice {
namespace {

/// The last three dimensions are z, y and x.
Box LastThree(const Sizes& start, const Sizes& count) {
  Box box{{}, {1, 1, 1}};
  for (std::size_t axis = 0; axis < std::min<std::size_t>(3, start.size()); ++axis) {
    box.Lo[axis] = start[start.size() - 1 - axis];
    box.Hi[axis] = box.Lo[axis] + count[start.size() - 1 - axis];
  }
  return box;
}

/// Calls `visit` with each index of the dimensions before those, in order; the rest of it is 0.
template <typename Visit>
void ForEachLayer(const Sizes& start, const Sizes& count, Visit visit) {
  const std::size_t leading = start.size() - std::min<std::size_t>(3, start.size());
  Sizes index(start.size());
  std::copy_n(start.begin(), leading, index.begin());
  for (bool more = !IsIn(0, count); more;) {
    visit(index);
    more = false;
    for (std::size_t d = leading; d-- > 0 && !more;)
      if (more = ++index[d] < start[d] + count[d]; !more)
        index[d] = start[d];
  }
}

void CheckFit(const BlockList::Item& item, const Variable& variable) {
  const BlockPlace& place = item.Place;
  bool inside =
      place.Start.size() == variable.Shape.size() && place.Count.size() == variable.Shape.size();
  for (std::size_t d = 0; inside && d < variable.Shape.size(); ++d)
    inside = place.Start[d] >= 0 && place.Count[d] >= 0 &&
             place.Count[d] <= variable.Shape[d] - place.Start[d];
  if (!inside)
    throw InputError(place.File, ": a block of (", Join(place.Count), ") from (", Join(place.Start),
                     ") does not lie in ", variable.Name, ", whose shape is (",
                     Join(variable.Shape), ").");
  if (!item.Decoded && item.Type != variable.Type)
    throw InputError(place.File, ": ", variable.Name, " is ", NameOf(variable.Type),
                     ", and a block of it is ", NameOf(item.Type), ". Use the variable's type.");
}

} // namespace

const Variable& FindVariable(const FileHeader& file, const std::string& name) {
  if (file.FormatName.empty() && !file.Notes.empty())
    throw InputError(file.Notes[0]);
  std::vector<std::string> known;
  for (const Variable& variable : file.Variables)
    // A coordinate that we made up has no bytes in the file.
    if (IsNumeric(variable.Type) &&
        !(variable.Stored.Strides.empty() && variable.Stored.ChunkShape.empty())) {
      if (variable.Name == name || "/" + variable.Name == name)
        return variable;
      known.push_back(variable.Name);
    }
  throw InputError(file.Name, ": no array of numbers \"", name, "\". Choose from: ", Join(known),
                   ".");
}

BlockList::BlockList(const Communicator& ranks, std::vector<Item> mine) : Items(std::move(mine)) {
  std::map<std::pair<std::string, std::string>, Item> layers;
  for (Item& item : Items) {
    item.Place.File = (std::filesystem::current_path() / item.Place.File).lexically_normal();
    Item layer{item.Place, item.Type, item.Decoded};
    Sizes& start = layer.Place.Start;
    Sizes& count = layer.Place.Count;
    for (std::size_t d = 1; d <= std::min<std::size_t>({3, start.size(), count.size()}); ++d) {
      start[start.size() - d] = 0;
      count[count.size() - d] = std::min<Index>(count[count.size() - d], 1);
    }
    layers.try_emplace({item.Place.File, ToBytes(layer)}, layer);
  }
  AllReduceValue(ranks, layers, [](auto& own, auto& theirs) { own.merge(theirs); });
  for (const auto& each : layers)
    Layers.push_back(each.second);
}

std::vector<std::string> BlockList::Files() const {
  std::set<std::string> files;
  for (const Item& item : Layers)
    files.insert(item.Place.File);
  return {files.begin(), files.end()};
}

Request& BlockList::RequestFor(const HeaderRef& file, const Variable& variable,
                               const std::vector<Index>& start, bool decoded) {
  const auto [place, isNew] = Numbers.try_emplace({&variable, start, decoded}, Requests.size());
  if (isNew) {
    const auto last = static_cast<int>(start.size()) - 1;
    Slice slice{file,
                &variable,
                Decoding::Of(variable),
                LastThree(Sizes(start.size()), variable.Shape),
                start,
                {last, std::max(-1, last - 1), std::max(-1, last - 2)}};
    slice.Decode.AsStored = !decoded;
    Requests.push_back({{slice}, {}});
  }
  return Requests[place->second];
}

void BlockList::RequestWhole(const HeaderRef& file) {
  for (const Variable& variable : file->Variables)
    if (!variable.Stored.Strides.empty())
      ForEachLayer(Sizes(variable.Shape.size()), variable.Shape,
                   [&](const Sizes& start) { RequestFor(file, variable, start, false); });
}

std::vector<Request> BlockList::MakeRequests(const Communicator& ranks,
                                             const std::map<std::string, HeaderRef>& files) {
  ranks.RunCollectively([&] {
    for (const Item& item : Items) {
      const auto file = files.find(item.Place.File);
      if (file == files.end())
        throw InputError(
            item.Place.File,
            ": a block is added, and no variable of the file is defined. Call Define first.");
      CheckFit(item, FindVariable(*file->second, item.Place.Variable));
    }
  });
  // The layers come first, so that the requests have one order on all ranks.
  Items.insert(Items.begin(), Layers.begin(), Layers.end());
  for (const Item& item : Items) {
    const HeaderRef& file = files.at(item.Place.File);
    const Variable& variable = FindVariable(*file, item.Place.Variable);
    const Box box = LastThree(item.Place.Start, item.Place.Count);
    View target = View::Dense(box, item.Values, item.Type);
    ForEachLayer(item.Place.Start, item.Place.Count, [&](const Sizes& start) {
      Request& request = RequestFor(file, variable, start, item.Decoded);
      if (item.Values) {
        request.Targets.push_back(target);
        target.Data += SizeOf(item.Type) * box.Count();
      }
    });
  }
  return std::move(Requests);
}

} // namespace sluice

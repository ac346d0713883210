#pragma once

#include "Core/BlockIO/Plan.h"
#include "Core/Parallel/Communicator.h"
#include "sluice/BlockIO.h"

namespace sluice {

/// The blocks that a user of the public interface has added.
class BlockList {
public:
  struct Item {
    BlockPlace Place;
    NumberType Type;
    bool Decoded;
    /// Null for one that only stands for a layer.
    void* Values = nullptr;
    SLUICE_SERIALIZE(Place.File, Place.Variable, Place.Start, Place.Count, Type, Decoded);
  };

  /// Collective. Of other ranks' blocks it learns only which layers of which variables they are in.
  BlockList(const Communicator& ranks, std::vector<Item> mine);

  /// The files that the blocks are in, each once.
  std::vector<std::string> Files() const;

  /// Adds a request for each layer of three dimensions of each variable of `file`.
  void RequestWhole(const HeaderRef& file);
  /// Collective: the requests, with this rank's blocks as targets. `files` has the headers by the
  /// blocks' absolute paths. Throws the same InputError on all ranks if a block does not fit its
  /// variable.
  std::vector<Request> MakeRequests(const Communicator& ranks,
                                    const std::map<std::string, HeaderRef>& files);

private:
  Request& RequestFor(const HeaderRef& file, const Variable& variable,
                      const std::vector<Index>& start, bool decoded);

  std::vector<Item> Items;
  /// The same on all ranks.
  std::vector<Item> Layers;
  std::vector<Request> Requests;
  std::map<std::tuple<const Variable*, std::vector<Index>, bool>, std::size_t> Numbers;
};

/// Throws InputError that lists the variables there are.
const Variable& FindVariable(const FileHeader& file, const std::string& name);

} // namespace sluice

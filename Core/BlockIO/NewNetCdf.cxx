#include "Core/Base/Error.h"
#include "Core/BlockIO/Hdf5Aside.h"
#include "Core/BlockIO/NewFiles.h"
#include "Core/Formats/Formats.h"

#include <netcdf.h>

namespace sluice {
namespace {

class NewNetCdf {
public:
  NewNetCdf(std::string name, const std::string& draft, const FileHeader& plan, bool asHdf5)
      : Name(std::move(name)), Plan(plan), IsHdf5(asHdf5) {
    // Older programs cannot read CDF-5, so it is used only where it must be.
    const bool wide = AnyOf(plan.Variables, [&](const Variable& each) {
      const bool records = !each.Dimensions.empty() && IsUnlimited(each.Dimensions[0]);
      return TypeFor(each.Type) > NC_DOUBLE ||
             BytesOf({each.Shape.begin() + (records ? 1 : 0), each.Shape.end()}, each.Type) >=
                 0xFFFF'FFF0;
    });
    Check(nc_create(draft.c_str(),
                    IsHdf5 ? NC_NETCDF4
                    : wide ? NC_64BIT_DATA
                           : NC_64BIT_OFFSET,
                    &Id),
          "the file");
  }
  NewNetCdf(const NewNetCdf&) = delete;
  ~NewNetCdf() {
    if (Id >= 0)
      nc_abort(Id);
  }

  void Make() {
    Check(nc_set_fill(Id, NC_NOFILL, nullptr), "the file");
    Put(NC_GLOBAL, Plan.Attrs);
    std::vector<int> ids;
    for (const Variable& variable : Plan.Variables)
      ids.push_back(Define(variable));
    Check(nc_enddef(Id), "the file");
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const Variable& variable = Plan.Variables[i];
      std::vector<std::size_t> start(variable.Shape.size() + 1);
      const std::vector<std::size_t> count(variable.Shape.begin(), variable.Shape.end());
      if (variable.Type == NumberType::Text) {
        std::string rows;
        for (const std::string& text : variable.Texts)
          rows += text + std::string(variable.Shape.back() - text.size(), '\0');
        Check(nc_put_vara_text(Id, ids[i], start.data(), count.data(), rows.data()), variable.Name);
      } else if (!variable.Values.empty()) {
        Check(nc_put_vara_double(Id, ids[i], start.data(), count.data(), variable.Values.data()),
              variable.Name);
      } else if (IsHdf5) {
        // HDF5 gives a variable its place at the first write.
        const double zero = 0;
        Check(nc_put_var1_double(Id, ids[i], start.data(), &zero), variable.Name);
      }
    }
    Check(nc_close(std::exchange(Id, -1)), "the file");
  }

private:
  /// HDF5 has an unlimited dimension only in chunks, which we do not write.
  bool IsUnlimited(const std::string& dimension) const {
    const std::vector<std::string>& names = Plan.UnlimitedDimensions;
    return !IsHdf5 && IsIn(dimension, names);
  }

  int Define(const Variable& variable) {
    std::vector<int> ids;
    for (std::size_t d = 0; d < variable.Shape.size(); ++d) {
      const std::string& name = variable.Dimensions[d];
      const auto [known, isNew] = Dimensions.try_emplace(name, variable.Shape[d], 0);
      if (isNew)
        Check(nc_def_dim(Id, name.c_str(), IsUnlimited(name) ? NC_UNLIMITED : variable.Shape[d],
                         &known->second.second),
              name);
      if (known->second.first != variable.Shape[d])
        throw InputError(Name, ": dimension ", name, " is ", known->second.first, " long, and ",
                         variable.Shape[d], " in ", variable.Name, ". Give one another name.");
      ids.push_back(known->second.second);
    }
    int id = 0;
    Check(nc_def_var(Id, variable.Name.c_str(), TypeFor(variable.Type),
                     static_cast<int>(ids.size()), ids.data(), &id),
          variable.Name);
    if (IsHdf5) {
      Check(nc_def_var_chunking(Id, id, NC_CONTIGUOUS, nullptr), variable.Name);
      Check(nc_def_var_fill(Id, id, NC_NOFILL, nullptr), variable.Name);
    }
    Put(id, variable.Attrs);
    return id;
  }

  void Put(int owner, const Attributes& attributes) const {
    for (const auto& [name, value] : attributes.Items)
      Check(value.Numbers.empty()
                ? nc_put_att_text(Id, owner, name.c_str(), value.Text.size(), value.Text.data())
                : nc_put_att_double(Id, owner, name.c_str(), TypeFor(value.Type),
                                    value.Numbers.size(), value.Numbers.data()),
            name);
  }

  static nc_type TypeFor(NumberType type) {
    if (type == NumberType::Text)
      return NC_CHAR;
    return std::array{NC_BYTE, NC_UBYTE, NC_SHORT,  NC_USHORT, NC_INT,
                      NC_UINT, NC_INT64, NC_UINT64, NC_FLOAT,  NC_DOUBLE}
        .at(static_cast<std::size_t>(type));
  }

  void Check(int status, const std::string& what) const {
    if (status != NC_NOERR)
      throw IoError(Name, ": cannot make ", what, ": ", nc_strerror(status), ".");
  }

  const std::string Name;
  const FileHeader& Plan;
  const bool IsHdf5;
  int Id = -1;
  /// The size and id of each.
  std::map<std::string, std::pair<Index, int>> Dimensions;
};

} // namespace

void ReplaceNetCdfText(const std::string& path, const std::string& attribute,
                       const std::string& text, bool asHdf5) {
  const auto replace = [&](const std::string& file) {
    int id = -1;
    int status = nc_open(file.c_str(), NC_WRITE, &id);
    if (status == NC_NOERR) {
      const int put = nc_put_att_text(id, NC_GLOBAL, attribute.c_str(), text.size(), text.data());
      const int closed = nc_close(id);
      status = put != NC_NOERR ? put : closed;
    }
    if (status != NC_NOERR)
      throw IoError(path, ": cannot change the file: ", nc_strerror(status), ".");
  };
  asHdf5 ? EditHdf5Aside(path, replace) : replace(path);
}

FileHeader CreateNetCdf(const std::string& name, const std::string& draft, const FileHeader& plan,
                        bool asHdf5) {
  const auto make = [&](const std::string& file) { NewNetCdf(name, file, plan, asHdf5).Make(); };
  asHdf5 ? MakeHdf5Aside(draft, plan, make) : make(draft);
  return ScanFile(draft);
}

} // namespace sluice

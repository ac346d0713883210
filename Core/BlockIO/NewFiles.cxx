#include "Core/BlockIO/NewFiles.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Catalog/Formats.h"
#include "Core/Catalog/Hdf5.h"

#include <fcntl.h>
#include <netcdf.h>

#include <cmath>

namespace sluice {
namespace {

using Definitions = std::vector<VariableDefinition>;

/// CF wants these in the variable's own type.
bool IsOfStoredType(const std::string& attribute) {
  return IsOneOf(attribute, {"_FillValue", "missing_value", "valid_min", "valid_max"});
}

double BytesOf(const VariableDefinition& variable) {
  auto bytes = static_cast<double>(SizeOf(variable.Type));
  for (const Index size : variable.Shape)
    bytes *= static_cast<double>(size);
  return bytes;
}

class NewNetCdf {
public:
  NewNetCdf(std::string name, const std::string& draft, const Definitions& variables)
      : Name(std::move(name)) {
    // Older programs cannot read CDF-5, so it is used only where it must be.
    const bool wide =
        std::any_of(variables.begin(), variables.end(), [](const VariableDefinition& each) {
          return TypeFor(each.Type) > NC_DOUBLE || BytesOf(each) >= 0xFFFF'FFF0;
        });
    Check(nc_create(draft.c_str(), wide ? NC_64BIT_DATA : NC_64BIT_OFFSET, &Id), "the file");
  }
  NewNetCdf(const NewNetCdf&) = delete;
  ~NewNetCdf() {
    if (Id >= 0)
      nc_abort(Id);
  }

  void Add(const VariableDefinition& variable) {
    std::vector<int> ids;
    for (std::size_t d = 0; d < variable.Shape.size(); ++d) {
      const std::string name =
          variable.Dimensions.empty()
              ? Text("dim", variable.Shape.size() - 1 - d, '_', variable.Shape[d])
              : variable.Dimensions[d];
      const auto [known, isNew] = Dimensions.try_emplace(name, variable.Shape[d], 0);
      if (isNew)
        Check(nc_def_dim(Id, name.c_str(), variable.Shape[d], &known->second.second), name);
      if (known->second.first != variable.Shape[d])
        throw InputError(Name, ": dimension ", name, " is ", known->second.first, " long, and ",
                         variable.Shape[d], " in ", variable.Name, ". Give one another name.");
      ids.push_back(known->second.second);
    }
    int id = 0;
    Check(nc_def_var(Id, variable.Name.c_str(), TypeFor(variable.Type),
                     static_cast<int>(ids.size()), ids.data(), &id),
          variable.Name);
    for (const auto& [name, text] : variable.Texts)
      Check(nc_put_att_text(Id, id, name.c_str(), text.size(), text.data()), name);
    for (const auto& [name, number] : variable.Numbers)
      Check(nc_put_att_double(Id, id, name.c_str(),
                              IsOfStoredType(name) ? TypeFor(variable.Type) : NC_DOUBLE, 1,
                              &number),
            name);
  }

  void Close() {
    Check(nc_set_fill(Id, NC_NOFILL, nullptr), "the file");
    Check(nc_close(std::exchange(Id, -1)), "the file");
  }

private:
  static nc_type TypeFor(NumberType type) {
    return std::array{NC_BYTE, NC_UBYTE, NC_SHORT,  NC_USHORT, NC_INT,
                      NC_UINT, NC_INT64, NC_UINT64, NC_FLOAT,  NC_DOUBLE}
        .at(static_cast<std::size_t>(type));
  }

  void Check(int status, const std::string& what) const {
    if (status != NC_NOERR)
      throw IoError(Name, ": cannot make ", what, ": ", nc_strerror(status), ".");
  }

  std::string Name;
  int Id = -1;
  /// The size and id of each.
  std::map<std::string, std::pair<Index, int>> Dimensions;
};

bool AddToHdf5(hid_t file, const VariableDefinition& variable) {
  using hdf5::Handle;
  const Handle links(H5Pcreate(H5P_LINK_CREATE));
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  const std::vector<hsize_t> shape(variable.Shape.begin(), variable.Shape.end());
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  const hid_t type = hdf5::NativeType(variable.Type);
  const Handle dataset(
      H5Dcreate2(file, variable.Name.c_str(), type, space, links, creation, H5P_DEFAULT));
  bool made = dataset.IsValid();
  const auto put = [&](const std::string& name, hid_t stored, hid_t given, const void* value) {
    made = made &&
           H5Awrite(Handle(H5Acreate2(dataset, name.c_str(), stored, Handle(H5Screate(H5S_SCALAR)),
                                      H5P_DEFAULT, H5P_DEFAULT)),
                    given, value) >= 0;
  };
  for (const auto& [name, text] : variable.Texts) {
    const Handle string(H5Tcopy(H5T_C_S1));
    H5Tset_size(string, text.size() + 1);
    H5Tset_cset(string, H5T_CSET_UTF8);
    put(name, string, string, text.c_str());
  }
  for (const auto& [name, number] : variable.Numbers)
    put(name, IsOfStoredType(name) ? type : H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE, &number);
  return made;
}

void CreateHdf5(const std::string& name, const std::string& draft, const Definitions& variables) {
  const hdf5::Lock lock;
  const hdf5::Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, false, true);
  const hdf5::Handle file(H5Fcreate(draft.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  for (const VariableDefinition& variable : variables)
    if (!file.IsValid() || !AddToHdf5(file, variable) || H5Fflush(file, H5F_SCOPE_LOCAL) < 0)
      throw IoError(name, ": cannot make ", variable.Name,
                    ". Check its name, and the space on the disk.");
}

FileHeader DescribeRaw(const std::string& name, const Definitions& variables) {
  if (variables.size() > 1)
    throw InputError(name, ": a raw file holds one variable, and ", variables.size(),
                     " are defined. End its name in .nc or .h5.");
  FileHeader header;
  Variable& variable = header.Variables.emplace_back(
      Variable{variables[0].Name, {}, variables[0].Shape, variables[0].Type});
  variable.Stored.Strides = DenseStrides(variable.Shape, SizeOf(variable.Type));
  variable.HasDefaultFill = false;
  for (const auto& [attribute, number] : variables[0].Numbers)
    variable.Attrs.Items[attribute] = {NumberType::Float64, "", {number}};
  return header;
}

} // namespace

FileHeader CreateFile(const std::string& name, const std::string& draft,
                      const Definitions& variables) {
  for (const VariableDefinition& each : variables)
    if (each.Shape.empty() || *std::min_element(each.Shape.begin(), each.Shape.end()) < 1 ||
        !IsNumeric(each.Type) || BytesOf(each) > 0x1p56 ||
        !(each.Dimensions.empty() || each.Dimensions.size() == each.Shape.size()))
      throw InputError(
          name, ": ", each.Name, " has the shape (", Join(each.Shape), ") and the dimensions (",
          Join(each.Dimensions),
          "). Give it a type of number, sizes of 1 or more, and one name for each or none.");
  if (!File::TryOpen(draft, O_WRONLY | O_CREAT | O_EXCL, 0666).IsOpen()) {
    const std::string cause = std::generic_category().message(errno);
    throw IoError(name, ": cannot make the file: ", cause, ".");
  }
  const bool isNetCdf = EndsWith(Lower(name), ".nc");
  const bool isHdf5 = EndsWith(Lower(name), ".h5") || EndsWith(Lower(name), ".hdf5");
  if (isHdf5)
    CreateHdf5(name, draft, variables);
  if (isNetCdf) {
    NewNetCdf file(name, draft, variables);
    for (const VariableDefinition& variable : variables)
      file.Add(variable);
    file.Close();
  }
  FileHeader header = isNetCdf || isHdf5 ? ScanFile(draft) : DescribeRaw(name, variables);
  header.Name = name;
  header.Path = draft;
  // What is not written yet means nothing, and only NetCDF's readers know its default fill value.
  for (Variable& variable : header.Variables) {
    variable.Values.clear();
    if (!isNetCdf && !IsInteger(variable.Type))
      variable.Attrs.Items.try_emplace("_FillValue", Attribute{variable.Type, "", {std::nan("")}});
  }
  return header;
}

} // namespace sluice

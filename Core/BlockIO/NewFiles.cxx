#include "Core/BlockIO/NewFiles.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/BlockIO/Hdf5Aside.h"
#include "Core/Formats/Formats.h"
#include "Core/Formats/Hdf5.h"

#include <fcntl.h>

#include <cmath>

namespace sluice {
namespace {

using Definitions = std::vector<VariableDefinition>;

/// CF wants these in the variable's own type.
bool IsOfStoredType(const std::string& attribute) {
  return IsOneOf(attribute, {"_FillValue", "missing_value", "valid_min", "valid_max"});
}

FileHeader PlanOf(const Definitions& variables) {
  FileHeader plan;
  for (const VariableDefinition& each : variables) {
    Variable& variable =
        plan.Variables.emplace_back(Variable{each.Name, each.Dimensions, each.Shape, each.Type});
    for (std::size_t d = variable.Dimensions.size(); d < each.Shape.size(); ++d)
      variable.Dimensions.push_back(Text("dim", each.Shape.size() - 1 - d, '_', each.Shape[d]));
    for (const auto& [name, text] : each.Texts)
      variable.Attrs.Set(name, text);
    for (const auto& [name, number] : each.Numbers)
      variable.Attrs.Items[name] = {
          IsOfStoredType(name) ? each.Type : NumberType::Float64, "", {number}};
  }
  return plan;
}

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
  FileHeader header = PlanOf(variables);
  Variable& variable = header.Variables[0];
  variable.Stored.Strides = DenseStrides(variable.Shape, SizeOf(variable.Type));
  variable.HasDefaultFill = false;
  return header;
}

} // namespace

bool IsNetCdfName(const std::string& name) {
  return EndsWith(Lower(name), ".nc");
}

bool IsHdf5Name(const std::string& name) {
  return EndsWith(Lower(name), ".h5") || EndsWith(Lower(name), ".hdf5");
}

void CreateEmptyFile(const std::string& name, const std::string& draft) {
  if (!File::TryOpen(draft, O_WRONLY | O_CREAT | O_EXCL, 0666).IsOpen()) {
    const std::string cause = std::generic_category().message(errno);
    throw IoError(name, ": cannot make the file: ", cause, ".");
  }
}

FileHeader CreateFile(const std::string& name, const std::string& draft,
                      const Definitions& variables) {
  for (const VariableDefinition& each : variables)
    if (each.Shape.empty() || *std::min_element(each.Shape.begin(), each.Shape.end()) < 1 ||
        !IsNumeric(each.Type) || BytesOf(each.Shape, each.Type) > 0x1p56 ||
        !(each.Dimensions.empty() || each.Dimensions.size() == each.Shape.size()))
      throw InputError(
          name, ": ", each.Name, " has the shape (", Join(each.Shape), ") and the dimensions (",
          Join(each.Dimensions),
          "). Give it a type of number, sizes of 1 or more, and one name for each or none.");
  CreateEmptyFile(name, draft);
  const bool isNetCdf = IsNetCdfName(name);
  if (IsHdf5Name(name))
    MakeHdf5Aside(draft, PlanOf(variables),
                  [&](const std::string& file) { CreateHdf5(name, file, variables); });
  FileHeader header = isNetCdf           ? CreateNetCdf(name, draft, PlanOf(variables), false)
                      : IsHdf5Name(name) ? ScanFile(draft)
                                         : DescribeRaw(name, variables);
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

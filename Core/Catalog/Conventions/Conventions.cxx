#include "Core/Catalog/Conventions/Conventions.h"

#include "Core/Formats/Dimensions.h"

namespace sluice {

void ApplyConventions(FileHeader& file) {
  for (const auto rewrite : {NormalizeCf, MendValidRanges, RewriteAdcirc, RewriteCmip,
                             RewriteCylinder, RewriteEra5, RewriteFesom, RewriteFvcom, RewriteIcon,
                             RewriteIoapi, RewriteMitgcm, RewriteMom, RewriteMpas, RewriteNemo,
                             RewritePop, RewriteRoms, RewriteSchism, RewriteWrf, NormalizeUgrid})
    rewrite(file);
}

std::map<std::string, Index> DimensionsOf(const FileHeader& file) {
  std::map<std::string, Index> sizes;
  for (const Variable& variable : file.Variables)
    for (std::size_t d = 0; d < variable.Shape.size(); ++d)
      sizes.try_emplace(variable.Dimensions[d], variable.Shape[d]);
  return sizes;
}

Variable& SetAxis(FileHeader& file, const std::string& dimension, const char* axis, Index first) {
  const Variable* known = DescribeDimension(file, dimension).Coordinate;
  Variable& coordinate =
      known ? *file.Find(known->Name)
            : file.Variables.emplace_back(Variable{dimension + " index",
                                                   {dimension},
                                                   {DimensionsOf(file).at(dimension)},
                                                   NumberType::Int32});
  coordinate.Attrs.SetDefault("axis", axis);
  if (coordinate.Values.empty())
    coordinate.Attrs.Set(FirstIndexAttribute, std::vector{static_cast<double>(first)});
  return coordinate;
}

void AppendNames(Variable& variable, const char* attribute, const std::string& names) {
  variable.Attrs.Set(attribute, Trim(variable.Attrs.TextOf(attribute) + " " + names));
}

void SetForEach(FileHeader& file, std::initializer_list<const char*> variables,
                const char* attribute, const char* text) {
  for (const char* name : variables)
    if (Variable* variable = file.Find(name))
      variable->Attrs.Set(attribute, text);
}

void MaskAlong(FileHeader& file, const std::string& dimension, const std::string& masks) {
  for (Variable& variable : file.Variables)
    if (variable.PlaceOf(dimension) > 0 && Lower(variable.Dimensions[0]) == "time")
      AppendNames(variable, "ancillary_variables", masks);
}

void MarkAsMetric(Variable& variable) {
  variable.Attrs.Set("coverage_content_type", "referenceInformation");
}

void MarkAsSeaMask(Variable& variable) {
  variable.Attrs.Set("standard_name", "sea_binary_mask");
}

void MarkAsLevelCount(Variable& variable) {
  variable.Attrs.Set("standard_name", "model_level_number_at_sea_floor");
}

} // namespace sluice

#include "Core/Catalog/Projection.h"

#include "Core/Base/Error.h"
#include "Core/Model/Units.h"

#include <proj.h>

#include <iomanip>

namespace sluice {
namespace {

/// CF's names, and PROJ's.
const std::map<std::string, const char*> Projections{{"albers_conical_equal_area", "aea"},
                                                     {"azimuthal_equidistant", "aeqd"},
                                                     {"geostationary", "geos"},
                                                     {"lambert_azimuthal_equal_area", "laea"},
                                                     {"lambert_conformal_conic", "lcc"},
                                                     {"lambert_cylindrical_equal_area", "cea"},
                                                     {"mercator", "merc"},
                                                     {"oblique_mercator", "omerc"},
                                                     {"orthographic", "ortho"},
                                                     {"polar_stereographic", "stere"},
                                                     {"rotated_latitude_longitude", "ob_tran"},
                                                     {"sinusoidal", "sinu"},
                                                     {"stereographic", "stere"},
                                                     {"transverse_mercator", "tmerc"},
                                                     {"vertical_perspective", "nsper"}};

std::optional<double> FirstOf(const Attributes& cf, std::initializer_list<const char*> names) {
  for (const char* name : names)
    if (const std::optional<double> number = cf.NumberOf(name))
      return number;
  return std::nullopt;
}

std::string OperationFor(const std::string& name, const std::string& kind, const Attributes& cf) {
  std::string operation = "+proj=" + kind;
  const auto add = [&](const char* key, std::optional<double> value) {
    operation += value ? Text(" +", key, '=', std::setprecision(17), *value) : "";
  };
  const auto needed = [&](std::initializer_list<const char*> names) {
    if (const std::optional<double> number = FirstOf(cf, names))
      return *number;
    throw InputError(name, " lacks the attribute ", *names.begin(), ".");
  };
  const Ellipsoid figure = FigureOf(cf);
  add("a", figure.SemiMajor);
  add("b", figure.SemiMinor);
  if (kind == "ob_tran") {
    add("o_lat_p", needed({"grid_north_pole_latitude"}));
    add("o_lon_p", cf.NumberOf("north_pole_grid_longitude"));
    add("lon_0", 180 + needed({"grid_north_pole_longitude"}));
    return operation + " +o_proj=longlat";
  }
  add(kind == "omerc" ? "lonc" : "lon_0",
      needed({"straight_vertical_longitude_from_pole", "longitude_of_central_meridian",
              "longitude_of_projection_origin"}));
  const std::vector<double> parallels = cf.NumbersOf("standard_parallel");
  const bool conic = kind == "lcc" || kind == "aea";
  std::optional<double> origin = cf.NumberOf("latitude_of_projection_origin");
  if (cf.TextOf("grid_mapping_name") == "polar_stereographic")
    origin = std::copysign(90, needed({"latitude_of_projection_origin", "standard_parallel"}));
  add("lat_0", kind == "merc" || kind == "geos" ? std::nullopt : origin);
  if (conic) {
    add("lat_1", needed({"standard_parallel"}));
    add("lat_2", parallels.back());
  } else if (!parallels.empty()) {
    add("lat_ts", parallels[0]);
  }
  if (conic || parallels.empty())
    add("k_0",
        FirstOf(cf, {"scale_factor_at_projection_origin", "scale_factor_at_central_meridian"}));
  add("alpha", cf.NumberOf("azimuth_of_central_line"));
  add("h", cf.NumberOf("perspective_point_height"));
  if (Lower(cf.TextOf("sweep_angle_axis")) == "x" || Lower(cf.TextOf("fixed_angle_axis")) == "y")
    operation += " +sweep=x";
  return operation;
}

} // namespace

/// PROJ's objects are for one thread each.
class Projection::Transformation {
public:
  explicit Transformation(const Projection& map) {
    proj_log_level(Context.get(), PJ_LOG_NONE);
    proj_context_set_enable_network(Context.get(), 0);
    Operation = Own(proj_create(Context.get(), map.Definition.c_str()));
    if (Operation && map.IsSystem) {
      const Object lonLat = Own(proj_crs_get_geodetic_crs(Context.get(), Operation.get()));
      const Object axes = Own(proj_crs_get_coordinate_system(Context.get(), Operation.get()));
      if (axes)
        proj_cs_get_axis_info(Context.get(), axes.get(), 0, nullptr, nullptr, nullptr, &UnitLength,
                              nullptr, nullptr, nullptr);
      const Object between =
          Own(lonLat ? proj_create_crs_to_crs_from_pj(Context.get(), lonLat.get(), Operation.get(),
                                                      nullptr, nullptr)
                     : nullptr);
      Operation =
          Own(between ? proj_normalize_for_visualization(Context.get(), between.get()) : nullptr);
    }
    if (!Operation) {
      const char* cause =
          proj_context_errno_string(Context.get(), proj_context_errno(Context.get()));
      throw InputError(map.Name, " is of no use to PROJ: ", cause ? cause : "it is no map", ".");
    }
  }

  using Object = std::unique_ptr<PJ, decltype(&proj_destroy)>;
  static Object Own(PJ* object) { return {object, proj_destroy}; }

  const std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> Context{proj_context_create(),
                                                                             proj_context_destroy};
  Object Operation = Own(nullptr);
  /// In metres.
  double UnitLength = 1;
};

const Variable* GridMappingOf(const FileHeader& file, const Variable& variable) {
  const std::vector<std::string> words = Words(variable.Attrs.TextOf("grid_mapping"));
  if (words.size() == 1)
    return file.Resolve(words[0], variable);
  // The form "crs: x y other: lon lat" says which coordinates each is for.
  const Variable* mapping = nullptr;
  const Variable* first = nullptr;
  for (const std::string& word : words)
    if (EndsWith(word, ":")) {
      mapping = file.Resolve(word.substr(0, word.size() - 1), variable);
      first = first ? first : mapping;
    } else if (const Variable* coordinate = file.Resolve(word, variable);
               mapping && coordinate && coordinate->Shape.size() == 1) {
      return mapping;
    }
  return first;
}

Ellipsoid FigureOf(const Attributes& attributes) {
  const double major = FirstOf(attributes, {"semi_major_axis", "earth_radius"}).value_or(0);
  if (!(major > 0 && std::isfinite(major)))
    return {};
  const double inverse = attributes.NumberOf("inverse_flattening").value_or(0);
  const double minor = attributes.NumberOf("semi_minor_axis")
                           .value_or(inverse > 1 ? major - major / inverse : major);
  return {major, minor > 0 && minor <= major ? minor : major};
}

Projection::Projection(const std::string& file, const Variable& mapping,
                       const std::array<Axis, 3>& axes)
    : Axes(axes), Name(Text(file, ": the grid mapping ", mapping.Name)) {
  const std::array units{axes[0].Units, axes[1].Units};
  const Attributes& cf = mapping.Attrs;
  const std::string name = cf.TextOf("grid_mapping_name");
  const std::string kind = Projections.count(name) > 0 ? Projections.at(name) : "";
  const std::string system = cf.TextOf(cf.Find("crs_wkt") ? "crs_wkt" : "spatial_ref");
  // CF gives the single attributes precedence.
  IsSystem = kind.empty();
  if (IsSystem && system.empty())
    throw InputError(Name, " is \"", name, "\", which CF does not have, and has no crs_wkt.");
  Definition = IsSystem ? system : OperationFor(Name, kind, cf);
  const Transformation tried(*this);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::optional<double> metres = UnitFactor(units[axis].empty() ? "m" : units[axis], "m");
    const std::optional<double> radians = UnitFactor(units[axis], "rad");
    if (kind == "ob_tran")
      Scale[axis] = RadiansPerDegree;
    else if (kind == "geos" && radians)
      Scale[axis] = *radians * cf.NumberOf("perspective_point_height").value_or(0);
    else if (metres)
      Scale[axis] = *metres / tried.UnitLength;
    else
      throw InputError(Name, " is for axes in units of length, and they have \"", units[axis],
                       "\".");
    if (!IsSystem)
      Origin[axis] = cf.NumberOf(axis == 0 ? "false_easting" : "false_northing").value_or(0);
  }
  PrimeMeridian = cf.NumberOf("longitude_of_prime_meridian").value_or(0);
}

void Projection::Compute(const Box& box, Index, const std::vector<View>&,
                         const std::vector<View>& outputs) const {
  const Transformation map(*this);
  std::vector<double> lonLat;
  ForEachIndex(box, [&](const Index3& at) {
    const auto along = [&](int axis) {
      return (Axes[axis].Points[at[axis]] - Origin[axis]) * Scale[axis];
    };
    const PJ_COORD place =
        proj_trans(map.Operation.get(), PJ_INV, proj_coord(along(0), along(1), 0, 0));
    for (const int which : {0, 1})
      lonLat.push_back(std::isfinite(place.v[which])
                           ? place.v[which] / (IsSystem ? 1 : RadiansPerDegree) +
                                 (which == 0 ? PrimeMeridian : 0)
                           : NAN);
  });
  for (Index which = 0; which < static_cast<Index>(outputs.size()); ++which)
    Copy(View::Dense(box, lonLat.data(), Precision::Double, 2, which), outputs[which]);
}

} // namespace sluice

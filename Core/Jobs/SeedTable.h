#pragma once

#include "Core/Advection/Evaluators/FlowDomain.h"
#include "Core/Model/Piece.h"
#include "Core/Model/TimeAxis.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// The arrays of seeds that say when they start: as a time value, or as an ISO date.
constexpr const char* ReleaseTimeName = "ReleaseTime";
constexpr const char* SeedDateName = "Date";

/// The values are those of the tracers' `SeedCoordinates` property.
enum class SeedCoordinates { Grid, LonLat };

/// One rank's seeds with their arrays, as a source or a file gives them.
struct SeedTable {
  struct Column {
    ArrayDescriptor Of;
    /// One of the two, with all components of each seed.
    std::vector<double> Numbers;
    std::vector<std::string> Texts;
    SLUICE_SERIALIZE(Of, Numbers, Texts);
  };

  /// What the headings of a file say of the coordinates. All empty for seeds from elsewhere.
  struct Headings {
    std::string File;
    /// That of x, if it is a longitude.
    std::string Longitude;
    /// "z", "depth", "height", "pressure", or "none". A depth or a pressure is negated in the
    /// points.
    std::string Vertical;
    std::string VerticalUnits;
    SLUICE_SERIALIZE(File, Longitude, Vertical, VerticalUnits);
  };

  /// The points of a piece that are no ghosts, with their arrays. `points` are all its points.
  static SeedTable Of(const Piece& piece, std::vector<Vector3> points);
  /// With a vertex for each. Of gives the table back.
  Piece ToPiece() const;

  const Column* Find(const std::string& name) const;
  /// Adds one of another table's seeds. A column that either lacks is invalid or empty there.
  void Append(const SeedTable& other, std::size_t seed);
  /// Collective: gives each of some lines the arrays of its seed, as arrays of cells.
  void CopyTo(const Communicator& ranks, Piece& lines) const;

  /// With the same columns, and no seeds.
  SeedTable Blank() const;

  /// Where they start in a domain, and not on its globe; z may be infinite for the surface or the
  /// ground. `name` is that of the flow. Throws InputError.
  std::vector<Vector3> PlacesIn(const FlowDomain& domain, SeedCoordinates coordinates,
                                const std::string& name, Report& report) const;
  /// When they start, as time values; NaN for one that has none, and empty if none has. Throws
  /// InputError.
  std::vector<double> TimesOn(const TimeAxis& clock) const;

  /// They may be dropped once only the columns are needed.
  std::vector<Vector3> Points;
  std::vector<Column> Columns;
  Headings From;
  /// Set by SpreadSeeds: the number of its first seed, and how many all ranks have.
  Index First = 0;
  Index Total = 0;
  SLUICE_SERIALIZE(Points, Columns, From);

  /// The array that has the lines of the file.
  static constexpr const char* LinesName = "vtkOriginalLines";

private:
  /// For messages.
  std::string NameOf(std::size_t seed) const;
  double VerticalFactor(const Axis& z, const std::string& name) const;
};

/// Collective: numbers all ranks' seeds in rank order, and gives each rank an equal run of them.
/// One that an earlier rank has too counts once, since sources repeat points on the faces between
/// pieces, or give every rank all of them.
SeedTable SpreadSeeds(const Communicator& ranks, SeedTable mine);

/// Moves seeds that are above or below a globe's levels to the one nearest the surface. No mouse
/// can put a widget into so thin a shell.
void DropOntoGlobe(std::vector<Vector3>& seeds, const FlowDomain& domain);

} // namespace sluice

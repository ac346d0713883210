#pragma once

// What one rank holds of a simulation at one step. The values stay where their owner has them.

#include "Core/Base/Buffer.h"
#include "Core/Model/DataArray.h"

#include <map>
#include <string>

namespace sluice::insitu {

/// What all parts of a step have in common.
struct MeshForm {
  bool Unstructured = false;
  int Dimensions = 3;
  /// 0 unless it is AMR.
  int Refinement = 0;
  Flags3 Stretched{};
  /// Of the axes that are not stretched, on level 0. A curvilinear grid has no spacing.
  Vector3 Origin{};
  Vector3 Spacing{1, 1, 1};
  std::vector<ArrayDescriptor> Fields;

  bool IsCurvilinear() const { return Spacing[0] == 0; }
  bool IsPlainGrid() const { return !Unstructured && Refinement == 0 && !IsCurvilinear(); }
  bool IsAllOnCells() const {
    return !Fields.empty() &&
           AllOf(Fields, [](const ArrayDescriptor& field) { return field.OnCells; });
  }
  Vector3 SpacingOn(int level) const;
  /// Its place in `Fields`. Throws InputError.
  std::size_t Find(const std::string& field) const;
  SLUICE_SERIALIZE(Unstructured, Dimensions, Refinement, Stretched, Origin, Spacing, Fields);
};

/// The components of one array, all on one box.
struct Array {
  std::vector<View> Components;

  static Array Interleaved(const Box& extent, void* data, NumberType type, int components);

  explicit operator bool() const { return !Components.empty(); }
  const View& operator[](std::size_t component) const { return Components[component]; }
  int Width() const { return static_cast<int>(Components.size()); }
  Index Bytes() const;
  /// The components of each index follow each other, and so do the indices of a row.
  bool HasInterleavedRows() const;
  /// It is laid out as Interleaved gives it.
  bool IsInterleaved() const { return HasInterleavedRows() && Components[0].IsDense(Width()); }
  /// Onto one of the same width, where the two overlap.
  void CopyTo(const Array& other) const;
};

View ZerosOn(const Box& extent, NumberType type);

/// A block of a grid, or a piece of an unstructured mesh, whose points and cells count along x.
struct Part {
  enum MeshArray { Positions, Connectivity, Offsets, Shapes, GhostPoints, GhostCells, MeshArrays };

  int Level = 0;
  Box Points;
  Box Cells;
  /// Of the stretched axes.
  std::array<std::vector<double>, 3> Coordinates;

  /// A curvilinear block has only `Positions`. Without `Shapes`, all cells have `Shape`. Without
  /// `Offsets`, their shapes tell their sizes.
  std::array<Array, MeshArrays> Mesh;
  int Shape = 0;
  /// The number of the first point, and the first offset.
  int Base = 0;

  /// In the order of the form's.
  std::vector<Array> Fields;

  const Box& Places(bool onCells) const { return onCells ? Cells : Points; }
  /// A byte per point or cell that is not 0 for a ghost; null if there is none.
  const std::uint8_t* Ghosts(bool onCells) const;
  /// Without the arrays.
  SLUICE_SERIALIZE(Level, Points, Cells, Coordinates, Shape, Base);
};

using NamedNumbers = std::map<std::string, std::vector<double>>;

struct Snapshot {
  Index Step = 0;
  double Time = 0;
  MeshForm Form;
  std::vector<Part> Parts;
  /// The name of this mesh, and the step's other meshes, in the order of their names.
  std::string Channel;
  std::vector<Snapshot> Others;
  NamedNumbers Parameters;

  /// This and the others.
  std::vector<const Snapshot*> Channels() const;
  /// One of them alone. No name also stands for the only one. Throws InputError.
  Snapshot OnChannel(const std::string& name) const;
  /// With only the fields that are named; names that it lacks are passed over.
  Snapshot Select(const std::vector<std::string>& fields) const;
  /// The same, but no names mean all fields.
  Snapshot SelectOrAll(const std::vector<std::string>& fields) const {
    return fields.empty() ? *this : Select(fields);
  }
};

/// Owns the memory of temporary arrays, which an Array only points to.
class Scratch {
public:
  Array New(const Box& extent, NumberType type, int components);
  /// `array` itself if it is interleaved, and else a copy that is.
  Array Interleave(const Array& array);
  /// Of all that it holds.
  Index Bytes() const;

private:
  std::vector<Buffer> Memory;
};

} // namespace sluice::insitu

#pragma once

#include "Core/Model/View.h"

#include <memory>
#include <string>

namespace sluice {

/// What an array is, without its values.
struct ArrayDescriptor {
  std::string Name;
  /// Else it is on the points of a mesh, or on the rows of a table.
  bool OnCells = false;
  NumberType Type = NumberType::Float64;
  int Components = 1;
  /// Empty if they are not known.
  std::string Units;
  Index TupleBytes() const { return Components * SizeOf(Type); }

  SLUICE_SERIALIZE(Name, OnCells, Type, Components, Units);
};

/// An array with its values, the components of each tuple side by side. Copies share the values.
/// One of type Text has its strings one after the other, each ended by a NUL.
struct DataArray : ArrayDescriptor {
  Index Tuples = 0;
  /// Points to the first value, and keeps all alive.
  std::shared_ptr<void> Values;
  Index Bytes = 0;

  /// What it is to a viewer, in VTK's words: "Scalars", "Vectors", "Normals", "GlobalIds".
  std::vector<std::string> Roles;
  /// None, or one per component.
  std::vector<std::string> ComponentNames;
  /// Its values number points or cells.
  bool HoldsIds = false;

  /// Uninitialized, and padded so that it can serve as a Block. Throws std::bad_alloc.
  static DataArray New(const ArrayDescriptor& descriptor, Index tuples);
  static DataArray Zeros(const ArrayDescriptor& descriptor, Index tuples);
  /// Over memory that someone else owns, and that must outlive the array.
  static DataArray Borrow(const ArrayDescriptor& descriptor, const void* values, Index tuples);
  static DataArray OfTexts(const std::string& name, const std::vector<std::string>& texts);

  template <typename Value = void>
  Value* Data() const {
    return static_cast<Value*>(Values.get());
  }
  /// `extent` has as many indices as the array has tuples.
  View Component(const Box& extent, int component = 0) const {
    return View::Dense(extent, Data(), Type, Components, component);
  }
  /// The same, with the tuples counted along x.
  View Component(int component) const { return Component({{}, {Tuples, 1, 1}}, component); }

  /// All components, as if they were further indices along x.
  View Numbers(Box extent) const {
    extent.Lo[0] *= Components;
    extent.Hi[0] *= Components;
    return View::Dense(extent, Data(), Type);
  }
  /// Of one of type Text.
  std::vector<std::string> Texts() const;
  bool HasRole(const std::string& role) const { return IsIn(role, Roles); }
  /// The array itself if it has that type, and else a copy. `type` is real or int32.
  DataArray As(NumberType type) const;
  DataArray AsReals() const { return As(NumberTypeOf(PrecisionFor(Type))); }
};

/// The array of flags that VTK calls ghost types, and those of its bits that we use.
constexpr const char* GhostArrayName = "vtkGhostType";
constexpr std::uint8_t HiddenPoint = 2;
constexpr std::uint8_t RefinedCell = 8;
constexpr std::uint8_t HiddenCell = 32;

/// False for the names that VTK gives to arrays of flags and identifiers.
bool IsQuantityName(const std::string& name);

} // namespace sluice

#pragma once

#include "Core/Catalog/Grids.h"
#include "Core/Model/View.h"

namespace sluice {

class Derivation;

/// One stored array, shifted onto the data set's grid. A staggered field is the mean of several.
struct Term {
  Component Stored;
  /// From a grid point to the stored one.
  Index3 Shift{};
  /// As a Field's.
  bool Flat = false;
  bool Constant = false;
  /// Which of the series' `Slots`.
  Index Slot = 0;
  Index3 Beyond{};
};

/// Tells where land is.
struct Mask : Term {
  enum class Rule { ZeroOnLand, OneOnLand, BottomLevel, TopLevel };

  Rule Meaning = Rule::ZeroOnLand;
  /// How far from 0 a value may be and still mean that.
  double Tolerance = 0;
  /// For the last two rules, which count from 1: the model's level, from 0 at the top, of each of
  /// the field's stored ones; and from a grid point's to that.
  std::shared_ptr<const std::vector<Index>> Levels;
  Index LevelShift = 0;
};

/// One component of a variable on the data set's grid, through all time steps.
struct Field : Quantity {
  Precision Type = Precision::Single;
  /// With neither this nor `Derived`, it is 1 wherever its masks have no land.
  Component Stored;
  /// More than one for a staggered field.
  Shifts Terms{Index3{}};
  /// It has one layer, at z index 0, whatever the grid has.
  bool Flat = false;
  /// Its one step stands for all.
  bool Constant = false;
  /// It is invalid where any of these has land.
  std::vector<Mask> Masks;
  /// Empty, or per term: where any has land, the face is closed, and nothing flows through it.
  std::vector<std::vector<Mask>> Walls;
  /// How many points it has past the grid's last, along each axis.
  Index3 Beyond{};
  /// Set in place of `Stored` if it is computed, with its number among the results.
  std::shared_ptr<const Derivation> Derived;
  std::size_t Output = 0;
  /// For a formula or a statistic of an ensemble: its CF attributes. `Stored` is then a variable
  /// with its name that lies on the same grid, and is not read.
  std::optional<Attributes> Described;

  Term TermAt(std::size_t term, Index slot = 0) const {
    return {Stored, Terms[term], Flat, Constant, slot, Beyond};
  }
  /// Whether it is stored between the grid's points along an axis.
  bool IsStaggered(int axis) const { return Terms.front()[axis] != Terms.back()[axis]; }
  /// Whether it is a velocity across the levels, as ROMS's omega is, and not a vertical one.
  bool CrossesLevels() const;
  /// The arrays of its size that it takes to read it, at most.
  Index Footprint() const;
};

/// Computes fields from others, a box at a time. What it gives is read and cached as a stored
/// variable is.
class Derivation {
public:
  virtual ~Derivation() = default;

  /// The points of an input that it takes to compute `box`. Those outside the grid are invalid.
  virtual Box InputBox(std::size_t input, const Box& box) const {
    return Inputs[input].Flat ? ColumnsOf(box) : box;
  }
  /// `inputs` are dense, and have the type `InputType`. `outputs` lie on `box`, in the order of the
  /// fields' `Output`; those that nobody wants are empty or missing. Thread-safe.
  virtual void Compute(const Box& box, Index step, const std::vector<View>& inputs,
                       const std::vector<View>& outputs) const = 0;

  /// Where the first point of the inputs' grid lies at a step, in the indices of the outputs.
  Index3 OriginAt(Index step) const { return Origins.empty() ? Index3() : Origins.at(step); }

  std::vector<Field> Inputs;
  Precision InputType = Precision::Double;
  /// It takes the neighbours of each point on all sides.
  bool HasHalo = false;
  /// Along an axis where this is not empty, the inputs repeat the points that it has.
  Box Period;
  /// By step, if the grid moves.
  std::map<Index, Index3> Origins;
};

/// The stored fields that `fields` are, or are derived from, with each use of one.
std::vector<const Field*> StoredFieldsOf(const std::vector<const Field*>& fields);

/// Whether a derivation on the way to any of them has a halo.
bool NeedNeighbours(const std::vector<const Field*>& fields);

/// A field on the lower faces of the grid's cells along an axis, and on the last cell's upper one.
/// Where it is stored on those faces, these are its own values, and else the means of two cells'.
Field OnFaces(Field field, int axis);

/// The precision that holds all of `fields`, of which some may be null.
Precision CommonPrecision(const std::vector<const Field*>& fields);

} // namespace sluice

#include "Core/Catalog/Formulas.h"

#include "Core/Base/Error.h"
#include "Core/Catalog/Derivatives.h"
#include "Core/Catalog/Expression.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Threads.h"

namespace sluice {
namespace {

class FormulaValues : public Derivation {
public:
  /// Where an operand's values come from: an input, an axis of the grid, or the steps.
  struct Source {
    enum { Input, Axis, Time } Kind;
    std::size_t Number = 0;
    double Factor = 1;
    /// Per index or step.
    std::vector<double> Values{};
  };

  explicit FormulaValues(Expression formula) : Formula(std::move(formula)) {}

  void Compute(const Box& box, Index step, const std::vector<View>& inputs,
               const std::vector<View>& outputs) const override {
    const Index count = box.Size(0);
    // To parse a formula takes as long as to evaluate it at some thousand points.
    const Index rows = CeilDiv(1 << 14, count);
    const Index all = box.Size(1) * box.Size(2);
    ParallelFor(ThreadsPerRank(), CeilDiv(all, rows), [&](std::size_t begin, std::size_t end) {
      Expression::Evaluator evaluator(Formula);
      std::vector<std::vector<double>> operands(Sources.size(), std::vector<double>(count));
      std::vector<double> results(count);
      for (Index row = static_cast<Index>(begin) * rows;
           row < std::min(all, static_cast<Index>(end) * rows); ++row) {
        const Index3 first = box.IndexAt(row * count);
        for (std::size_t i = 0; i < Sources.size(); ++i)
          ReadRow(Sources[i], first, step, inputs, operands[i]);
        evaluator.Run(operands, count, results.data());
        Copy(View::Dense({first, first + Index3{count, 1, 1}}, results.data(), Precision::Double),
             outputs[0]);
      }
    });
  }

  const Expression Formula;
  /// Per operand.
  std::vector<Source> Sources;

private:
  void ReadRow(const Source& source, Index3 at, Index step, const std::vector<View>& inputs,
               std::vector<double>& row) const {
    if (source.Kind == Source::Input) {
      at[2] = Inputs[source.Number].Flat ? 0 : at[2];
      inputs[source.Number].ReadRow(at, static_cast<Index>(row.size()), row.data());
    }
    for (double& value : row) {
      const Index index = source.Kind == Source::Time ? step : at[source.Number % 3];
      const bool known = index >= 0 && index < static_cast<Index>(source.Values.size());
      value = source.Factor * (source.Kind == Source::Input ? value
                               : known                      ? source.Values[index]
                                                            : NAN);
      ++at[0];
    }
  }
};

class FormulaBinder {
public:
  FormulaBinder(const Selection& selection, DataSet& data) : Wanted(selection), Data(data) {}

  void Run() {
    for (const std::string& text : Wanted.Formulas) {
      const Expression formula(text);
      if (Find(formula.Name) || formula.Name == VectorName)
        formula.Refuse(text.find(formula.Name),
                       "there is a variable " + formula.Name + " already. Choose another name.");
      if (!AddDerivative(formula))
        Add(formula);
      if (!Wanted.DerivedVector.empty() &&
          AllOf(Wanted.DerivedVector,
                [&](const std::string& name) { return name.empty() || Find(name); }))
        SetVector();
    }
    for (const std::string& name : Wanted.DerivedVector)
      if (!name.empty())
        Data.GetNearby(name);
  }

private:
  const Field* Find(const std::string& name) const {
    for (const std::vector<Field>* fields : {&Data.Fields, &Data.Nearby})
      if (const auto found =
              FindIf(*fields, [&](const Field& field) { return field.Name == name; });
          found != fields->end())
        return &*found;
    return nullptr;
  }

  const Field& Get(const Expression& formula, const std::string& name, std::size_t place) const {
    if (Find(name))
      return Data.GetNearby(name);
    std::vector<std::string> names = NamesOf(Data.Fields);
    for (const Field& field : Data.Nearby)
      names.push_back(field.Name);
    formula.Refuse(place, Text("there is no variable \"", name,
                               "\" on the grid being read. Choose from: ", Join(names), "."));
  }

  void SetVector() {
    Data.Vector = {};
    for (std::size_t a = 0; a < Wanted.DerivedVector.size(); ++a) {
      const std::string& name = Data.Vector.at(a) = Wanted.DerivedVector[a];
      if (!name.empty() && !IsIn(name, NamesOf(Data.Fields)))
        Data.Fields.push_back(Data.GetNearby(name));
    }
    Data.VectorIsNamed = true;
    Data.IsOnCorners = false;
  }

  /// A derivative, as a field with no name.
  Field Differentiate(const Expression& formula, const Expression::Operand& operand) {
    if (Data.Grid.Mesh)
      formula.Refuse(operand.Place, "derivatives need a grid. On a mesh, use ParaView's Gradient.");
    const Derivatives::Output output = Derivatives::OutputNamed(operand.Name).value();
    const bool ofScalar = output >= Derivatives::AlongX;
    std::vector<std::string> names = operand.Arguments;
    if (!ofScalar && (names.empty() || names == std::vector<std::string>{VectorName})) {
      if (!Data.HasVector())
        formula.Refuse(operand.Place,
                       "found no vector. Set the reader's VectorComponents, or name them as in " +
                           operand.Name + "(u, v).");
      names.assign(Data.Vector.begin(), Data.Vector.end());
    }
    if (ofScalar ? names.size() != 1 : names.size() < 2 || names.size() > 3)
      formula.Refuse(operand.Place,
                     operand.Name + (ofScalar ? " takes one variable."
                                              : " takes two or three components, or none."));
    names.resize(ofScalar ? 1 : 3);
    std::vector<const Field*> fields;
    for (const std::string& name : names)
      fields.push_back(name.empty() ? nullptr : &Get(formula, name, operand.Place));
    if (!Data.MapProblem.empty())
      formula.Refuse(operand.Place, Data.MapProblem + " So true distances are not known.");
    std::shared_ptr<const Derivatives>& by = Known[names];
    if (!by)
      by = std::make_shared<Derivatives>(Data, fields);
    const bool needsDepth = output <= Derivatives::VorticityY || output == Derivatives::AlongZ;
    if (needsDepth && !by->HasDepth() && Data.Grid.Shape()[2] > 1)
      formula.Refuse(operand.Place, operand.Name + " needs levels that are heights or depths" +
                                        Data.Grid.WhyNoHeights() + ".");
    Field field{{"", by->UnitsOf(output)}, CommonPrecision(fields)};
    field.Derived = by;
    field.Output = output;
    field.Constant = AllOf(by->Inputs, std::mem_fn(&Field::Constant));
    return field;
  }

  /// In three dimensions, and with no surface to tell which way is up, the vorticity is a vector.
  bool IsVectorValued(const Expression::Operand& operand, const Field& field) const {
    return operand.Name == "vorticity" && !Data.Grid.IsGeographic() && Data.LonLat.empty() &&
           !Data.Grid.Heights &&
           dynamic_cast<const Derivatives&>(*field.Derived).HasThirdComponent();
  }

  bool IsDerivative(const Expression::Operand& operand) const {
    return Derivatives::OutputNamed(operand.Name) &&
           (!operand.Arguments.empty() || !Find(operand.Name));
  }

  bool AddDerivative(const Expression& formula) {
    if (!formula.IsBare() || !IsDerivative(formula.Operands[0]))
      return false;
    Field field = Differentiate(formula, formula.Operands[0]);
    const bool whole = IsVectorValued(formula.Operands[0], field);
    for (int c = 0; c < (whole ? 3 : 1); ++c) {
      field.Output = whole ? c : field.Output;
      Publish(formula, field, c, whole ? 3 : 1);
    }
    return true;
  }

  /// Nothing if it is no coordinate. A field that has it is added to `inputs`.
  std::optional<FormulaValues::Source> CoordinateNamed(const std::string& name,
                                                       std::vector<Field>& inputs) const {
    using Source = FormulaValues::Source;
    if (name == "time" && !Data.Times.empty())
      return Source{Source::Time, 0, 1, Data.Times};
    const Geometry& grid = Data.Grid;
    const bool degrees =
        IsOneOf(name, {"lon", "lat"}) && (grid.IsGeographic() || !Data.LonLat.empty());
    if (!degrees && !IsOneOf(name, {"x", "y", "z"}))
      return std::nullopt;
    const std::size_t a = degrees ? (name == "lat" ? 1 : 0) : name[0] - 'x';
    const Field* field = a < 2 && (degrees || grid.Curvilinear) && !Data.LonLat.empty()
                             ? &Data.LonLat[a]
                         : Data.Points[a]         ? &*Data.Points[a]
                         : a == 2 && Data.Heights ? &*Data.Heights
                                                  : nullptr;
    const double factor = Data.Points[a] ? 1 : 1 / grid.Axes[a].Scale;
    if (!field)
      return Source{Source::Axis, a, factor, grid.Axes[a].Points};
    inputs.push_back(*field);
    inputs.back().Flat = field->Flat || (a < 2 && !Data.LonLat.empty());
    return Source{Source::Input, inputs.size() - 1, factor};
  }

  void Add(const Expression& formula) {
    const auto values = std::make_shared<FormulaValues>(formula);
    std::vector<Field>& inputs = values->Inputs;
    Field field;
    field.Constant = true;
    bool wide = false;
    bool hasValues = false;
    for (const Expression::Operand& operand : formula.Operands) {
      if (const auto coordinate =
              Find(operand.Name) ? std::nullopt : CoordinateNamed(operand.Name, inputs)) {
        values->Sources.push_back(*coordinate);
        field.Constant = field.Constant && coordinate->Kind == FormulaValues::Source::Axis;
        continue;
      }
      const bool derives = IsDerivative(operand);
      const Field& input = inputs.emplace_back(derives ? Differentiate(formula, operand)
                                                       : Get(formula, operand.Name, operand.Place));
      if (derives && IsVectorValued(operand, input))
        formula.Refuse(operand.Place, "the vorticity is a vector here. Write vorticity_x, "
                                      "vorticity_y, vorticity_z or vorticity_magnitude.");
      values->Sources.push_back({FormulaValues::Source::Input, inputs.size() - 1});
      field.Constant = field.Constant && input.Constant;
      field.Units = formula.IsBare() ? input.Units : "";
      wide = wide || input.Type == Precision::Double;
      hasValues = true;
    }
    field.OnCells = inputs.empty() ? Data.Fields[0].OnCells : inputs[0].OnCells;
    for (const Field& input : inputs)
      if (input.OnCells != field.OnCells)
        formula.Refuse(
            0,
            Text("of ", inputs[0].Name == HeightName ? "z" : inputs[0].Name, " and ",
                 input.Name == HeightName ? "z" : input.Name,
                 ", one is on the mesh's nodes and one on its faces. Use ParaView's Calculator."));
    for (FormulaValues::Source& source : values->Sources)
      if (source.Kind == FormulaValues::Source::Axis && Data.Grid.Mesh &&
          (source.Number < 2 || !Data.Grid.Mesh->Types.empty())) {
        source.Values.resize(Data.Grid.Mesh->CountOf(field.OnCells));
        for (std::size_t place = 0; place < source.Values.size(); ++place)
          source.Values[place] =
              Data.Grid.Mesh->PlaceOf(field.OnCells, static_cast<Index>(place))[source.Number];
        source.Number = 0;
      }
    field.Type = wide || !hasValues ? Precision::Double : Precision::Single;
    values->InputType =
        AnyOf(inputs, [](const Field& input) { return input.Type == Precision::Double; })
            ? Precision::Double
            : Precision::Single;
    field.Derived = values;
    Publish(formula, field, 0, 1);
  }

  void Publish(const Expression& formula, Field field, Index component, Index components) {
    const auto model = std::make_shared<Series>(*Data.Fields[0].Stored.Of);
    model->Name = formula.Name;
    model->Components = components;
    model->OnCells = field.OnCells;
    model->Problems.clear();
    field.Stored = {model, component};
    field.Name = field.Stored.Name();
    field.Units = formula.Units.empty() ? field.Units : formula.Units;
    field.Described.emplace().Set("long_name", formula.Body);
    if (!field.Units.empty())
      field.Described->Set("units", field.Units);
    Data.Fields.push_back(std::move(field));
  }

  const Selection& Wanted;
  DataSet& Data;
  /// By the names of the fields.
  std::map<std::vector<std::string>, std::shared_ptr<const Derivatives>> Known;
};

} // namespace

std::vector<std::string> NamesOfFormulas(const std::vector<std::string>& formulas) {
  std::vector<std::string> names;
  for (const std::string& formula : formulas)
    if (const std::string name = Expression::NameIn(formula); !name.empty())
      names.push_back(name);
  return names;
}

std::vector<std::string> OperandsBehind(const std::vector<std::string>& arrays,
                                        const Selection& selection) {
  std::vector<std::string> names = arrays;
  const auto add = [&](const std::string& name) {
    // A component stands for its array.
    if (const std::string array = name.substr(0, name.find('[')); !IsIn(array, names))
      names.push_back(array);
  };
  const auto addVector = [&] {
    if (selection.DerivedVector.empty())
      add(VectorName);
    std::for_each(selection.DerivedVector.begin(), selection.DerivedVector.end(), add);
  };
  if (IsIn(VectorName, arrays))
    addVector();
  // Each uses only those before it.
  for (auto text = selection.Formulas.rbegin(); text != selection.Formulas.rend(); ++text) {
    const Expression formula(*text);
    const auto place = std::find(names.begin(), names.end(), formula.Name);
    if (place == names.end())
      continue;
    names.erase(place);
    for (const Expression::Operand& operand : formula.Operands) {
      add(operand.Name);
      std::for_each(operand.Arguments.begin(), operand.Arguments.end(), add);
      if (Derivatives::OutputNamed(operand.Name) && operand.Arguments.empty())
        addVector();
    }
  }
  return names;
}

void AddFormulas(const Selection& selection, DataSet& data) {
  FormulaBinder(selection, data).Run();
}

} // namespace sluice

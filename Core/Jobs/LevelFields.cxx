#include "Core/Base/Bytes.h"
#include "Core/Jobs/TracedFields.h"

namespace sluice {
namespace {

/// Each output is its input, and one that has no levels is the same on all. If it `Pads`, the first
/// and the last level are there twice, and the last output is the heights: its input is followed by
/// the lowest and the highest face, which stand in for those copies.
class OnAllLevels : public Derivation {
public:
  Box InputBox(std::size_t input, const Box& box) const override {
    Box needed = ColumnsOf(box);
    const std::size_t after = Inputs.size() - input;
    if (Pads && after <= 2)
      needed.Hi[2] = (needed.Lo[2] = after == 2 ? 0 : Levels) + 1;
    else if (!Inputs[input].Flat)
      needed = {{box.Lo[0], box.Lo[1], Pads ? 0 : box.Lo[2]},
                {box.Hi[0], box.Hi[1], Pads ? Levels : box.Hi[2]}};
    return needed;
  }

  void Compute(const Box& box, Index, const std::vector<View>& inputs,
               const std::vector<View>& outputs) const override {
    for (std::size_t output = 0; output < outputs.size(); ++output)
      for (Index k = box.Lo[2]; k < box.Hi[2]; ++k) {
        const bool face = Pads && output + 3 == inputs.size() && (k == 0 || k > Levels);
        View layer = inputs[face ? output + (k == 0 ? 1 : 2) : output];
        layer.Data =
            layer.At({box.Lo[0], box.Lo[1],
                      std::clamp(Pads ? k - 1 : k, layer.Extent.Lo[2], layer.Extent.Hi[2] - 1)});
        layer.Extent.Hi[2] = (layer.Extent.Lo[2] = k) + 1;
        Copy(layer, outputs[output]);
      }
  }

  Index Levels = 1;
  bool Pads = false;
};

} // namespace

TracedFields::TracedFields(const std::shared_ptr<const Derivation>& derivation, std::size_t count,
                           const std::string& name, Precision type, const Blocking& blocks)
    : Blocks(blocks) {
  const std::string key =
      name + ToBytes(NamesOf(derivation->Inputs), derivation->Period, derivation->Origins);
  for (std::size_t output = 0; output < count; ++output) {
    Field& field = Fields.emplace_back(Field{{output == 0 ? key : name}, type});
    field.Derived = derivation;
    field.Output = output;
  }
}

std::optional<TracedFields> LevelFields(const BlockCache& cache, const TracedVariables& variables,
                                        const Nest& nest, FlowDomain& domain) {
  const DataSet& data = cache.Data();
  std::vector<const Field*> fields = variables.Components();
  fields.insert(fields.end(), variables.Samples.begin(), variables.Samples.end());
  if (variables.Mixing) {
    domain.MixingComponent = static_cast<int>(fields.size());
    fields.push_back(variables.Mixing);
  }
  const bool columns = data.Heights || variables.MixesVertically;
  if (!columns && !nest.Moves() &&
      (nest.Shape[2] == 1 || !AnyOf(fields, std::mem_fn(&Field::Flat))))
    return std::nullopt;

  auto levels = std::make_shared<OnAllLevels>();
  const Precision type = levels->InputType = CommonPrecision(fields);
  for (const Field* field : fields)
    levels->Inputs.push_back(*field);
  levels->Levels = nest.Shape[2];
  levels->Origins = nest.Origins;
  std::size_t count = fields.size();
  if (data.Heights) {
    levels->Pads = true;
    levels->Inputs.insert(levels->Inputs.end(),
                          {*data.Heights, *data.FaceHeights, *data.FaceHeights});
    domain.HeightComponent = static_cast<int>(count++);
    domain.Shape[2] = nest.Shape[2] + 2;
  }
  Blocking blocks = cache.GetBlocking();
  if (columns)
    blocks = cache.ColumnBlocking(domain.Shape, static_cast<Index>(count) * SizeOf(type));
  blocks.GridShape = domain.Shape;
  return TracedFields(levels, count, "levels", type, blocks);
}

} // namespace sluice

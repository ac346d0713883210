#pragma once

#include "Core/Cache/CachedSteps.h"
#include "Core/Jobs/FieldSource.h"
#include "Core/Jobs/FileSource.h"
#include "Core/Jobs/LayerField.h"

namespace sluice {

/// Throws InputError if tracing needs the places of a map that has none.
void RequireMap(const DataSet& data, bool mapFactor);

/// The vector field in files, fetched block by block through their cache.
class FileFieldSource : public FieldSource {
public:
  /// For one step. `loaded` are those of its values that are in memory already. `files` must
  /// outlive this. Throws Error.
  FileFieldSource(const FileSource& files, FieldRequest request, std::vector<FieldView> loaded);
  /// For any steps.
  FileFieldSource(const FileSource& files, FieldRequest request);

  void Prepare(const Communicator& ranks, const std::vector<Index>& steps) override;
  StepSource& Steps() override;
  Report& GetReport() override { return Cache->GetReport(); }
  std::size_t Budget() const override { return Cache->Budget(); }
  void Pause(Report& into) override;
  bool Resume() override;

private:
  void FindUsableSteps();
  /// Collective: the grid as the domain takes it, with the nest's columns and the ends of the
  /// heights.
  Geometry GridOf(const Nest& nest, const Communicator& ranks) const;

  const FileSource& Files;
  std::shared_ptr<BlockCache> Cache;
  /// While it is paused, so that the reader can free the blocks.
  std::weak_ptr<BlockCache> Lent;
  std::vector<FieldView> Loaded;
  TracedVariables Variables;
  /// What the blocks hold: stored fields, or else those of `Derived`.
  std::vector<const Field*> Fields;
  std::optional<TracedFields> Derived;
  Index FirstStep = 0;
  /// In place of those, on a mesh.
  std::optional<LayerField> Layers;
  std::unique_ptr<StepSource> Blocks;
};

} // namespace sluice

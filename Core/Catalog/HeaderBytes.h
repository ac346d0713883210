#pragma once

// How headers go through ToBytes and FromBytes.

#include "Core/Base/Bytes.h"
#include "Core/Catalog/FileHeader.h"

namespace sluice {

/// In the key of each header in the store. Raise it when a scan's result or this layout changes.
constexpr int IndexVersion = 1;

template <typename Archive>
void serialize(Archive& archive, FileIdentity& x) {
  archive(x.Size, x.ModifiedNs, x.ChangedNs);
}

template <typename Archive>
void serialize(Archive& archive, Attribute& x) {
  archive(x.Type, x.Text, x.Numbers);
}

template <typename Archive>
void serialize(Archive& archive, ChunkPlace& x) {
  archive(x.Offset, x.Size, x.Skipped);
}

template <typename Archive>
void serialize(Archive& archive, Variable& x) {
  Storage& s = x.Stored;
  archive(x.Name, x.Dimensions, x.Shape, x.Type, x.Attrs.Items, x.Values, x.Texts, x.HasDefaultFill,
          x.GroupTime, x.NameInSeries);
  archive(s.Offset, s.Strides, s.BigEndian, s.ChunkShape, s.NeedsLibrary, s.Shuffled, s.Compressed,
          s.Elsewhere, s.Chunks);
}

template <typename Archive>
void serialize(Archive& archive, FileHeader& x) {
  archive(x.Name, x.NameIdentity, x.Path, x.Identity, x.PreferredBytes, x.Kind, x.Notes,
          x.Attrs.Items, x.UnlimitedDimensions, x.Variables);
}

} // namespace sluice

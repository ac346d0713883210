#pragma once

// Pieces as VTK's XML files. They have inline binary data, since Debian 12's ParaView cannot read
// the appended kind. Each file appears whole, and is on storage when its function returns.

#include "Core/Model/Piece.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

struct VtkFileType {
  /// As "PolyData".
  std::string Element;
  /// As "vtp".
  std::string Extension;
};

VtkFileType VtkFileTypeOf(MeshKind kind);

/// Not for tables, polyhedra, or arrays of bits. Throws IoError.
void WriteVtkPiece(const Piece& piece, const std::string& path, int threads);

/// The text of the parallel file that lists `files`, each with its extent if they are of a grid.
/// `model` has their arrays, and the extent of the whole.
std::string VtkParallelFile(const std::string& element, const Piece& model,
                            const std::vector<std::pair<std::string, Box>>& files);

/// One rank's piece of a step, with the way to write it.
struct VtkPieceFile {
  /// To be written by WriteVtkPiece.
  explicit VtkPieceFile(Piece piece);

  /// It has no ghosts.
  Piece Content;
  VtkFileType Type;
  bool IsEmpty;
  std::function<void(const Piece&, const std::string& path)> Write;
};

/// Collective: writes one step into `folder`. Its main file is named `stem` and an extension, and
/// appears last. If several ranks have something, their files have "`stem`_" in front.
/// Throws the same Error on all ranks.
void WriteVtkStep(const Communicator& ranks, VtkPieceFile mine, const std::string& folder,
                  const std::string& stem);

/// The same for a step that comes in parts.
void WriteVtkParts(const Communicator& ranks, const PartMaker& make, const std::string& folder,
                   const std::string& stem);

/// Whether a step's main file, and all that it names, are there to their ends.
bool IsVtkStepWhole(const std::string& folder, const std::string& name);

} // namespace sluice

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

/// Files, each with its extent if it is of a grid.
using VtkFiles = std::vector<std::pair<std::string, Box>>;

/// Collective: writes all ranks' pieces, which are not empty, into `folder`. Neighbouring ranks
/// share files of about 64 MiB, so their number does not grow with the ranks. Gives them on rank 0;
/// they have "`stem`_" in front. Throws the same Error on all ranks.
///
/// A .pvd must name them through a parallel file, also if there is only one: on several ranks,
/// ParaView would read only some of its pieces.
VtkFiles WriteVtkPieces(const Communicator& ranks, const std::vector<Piece>& mine,
                        const std::string& folder, const std::string& stem, int threads);

/// The text of the parallel file that lists `files`. `model` has their arrays, and the extent of
/// the whole.
std::string VtkParallelFile(const std::string& element, const Piece& model, const VtkFiles& files);

/// One rank's piece of a step, with the way to write it.
struct VtkPieceFile {
  /// To be written by WriteVtkPiece.
  explicit VtkPieceFile(Piece piece);

  /// Whether it can be read back from a file of several pieces that a .vtm names.
  bool CanShareBlock() const;

  /// It has no ghosts.
  Piece Content;
  VtkFileType Type;
  bool IsEmpty;
  /// WriteVtkPiece can write it.
  bool IsPlain = true;
  std::function<void(const Piece&, const std::string& path)> Write;
};

/// Collective: writes one step into `folder`. Its main file is named `stem` and an extension, and
/// appears last. Any others have "`stem`_" in front.
/// Throws the same Error on all ranks.
void WriteVtkStep(const Communicator& ranks, VtkPieceFile mine, const std::string& folder,
                  const std::string& stem);

/// The same for a step that comes in parts.
void WriteVtkParts(const Communicator& ranks, const PartMaker& make, const std::string& folder,
                   const std::string& stem);

/// Whether a step's main file, and all that it names, are there to their ends.
bool IsVtkStepWhole(const std::string& folder, const std::string& name);

} // namespace sluice

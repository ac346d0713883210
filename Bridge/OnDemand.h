#pragma once

// A grid that is too large to load is put out as a StandIn. Sluice's filters fetch what they need
// from its producer.

#include "Core/Jobs/MeshPiece.h"
#include "SluiceBridgeModule.h"

class vtkAlgorithm;
class vtkDataSet;
class vtkInformation;

namespace sluice {

/// The field data that marks a stand-in, so that a client can tell one.
constexpr const char* StandInMark = "vtkSluiceOutline";

/// For RequestInformation: the output is `mesh`, of which any extent can be asked for; or, if that
/// is null, it comes in pieces.
SLUICEBRIDGE_EXPORT void DescribeMesh(vtkInformation* output, const MeshDescriptor* mesh);
SLUICEBRIDGE_EXPORT void DescribeTimes(vtkInformation* output, const std::vector<double>& times);

/// The step and the points that a request asks for.
SLUICEBRIDGE_EXPORT Index AskedStep(vtkInformation* request, const TimeAxis& steps);
SLUICEBRIDGE_EXPORT Box AskedBox(vtkInformation* request, const Box& whole);
MeshShare AskedShare(vtkInformation* request);

/// Why an algorithm that is not ours must not take the outline of a producer.
SLUICEBRIDGE_EXPORT std::string OutlineRefusal(vtkAlgorithm* producer, vtkAlgorithm* consumer);

/// Makes the filters and writers that take `producer`'s output fail while that is an outline. They
/// would take its few NaN points for the data.
SLUICEBRIDGE_EXPORT void WatchOutline(vtkAlgorithm* producer);

} // namespace sluice

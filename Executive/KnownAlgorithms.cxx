#include "Executive/KnownAlgorithms.h"

#include "Bridge/Versions/ClassNames.h"

#include <vtkAlgorithm.h>
#include <vtkPVProxyDefinitionIterator.h>
#include <vtkPVSessionBase.h>
#include <vtkPVXMLElement.h>
#include <vtkProcessModule.h>
#include <vtkSIProxyDefinitionManager.h>
#include <vtkSmartPointer.h>

#include <map>

namespace sluice {

AlgorithmTraits TraitsOf(vtkObjectBase* algorithm) {
  constexpr unsigned Splits = AlgorithmTraits::Splits;
  constexpr unsigned Whole = AlgorithmTraits::NeedsWhole;
  constexpr unsigned Never = AlgorithmTraits::NeverSplits;
  constexpr unsigned PerStep = AlgorithmTraits::PerStep;
  constexpr unsigned Keeps = AlgorithmTraits::KeepsArrays;
  constexpr unsigned Turns = AlgorithmTraits::ChangesVectors;
  constexpr unsigned Ghosts = AlgorithmTraits::NeedsGhosts;
  // Testing/Pipeline/test_splitting.py fails unless it has a case for each that Splits, and
  // Testing/System/test_sweep.py unless it has one for each that needs the Whole.
  static const std::map<std::string, AlgorithmTraits> known{
      {"vtkSluiceReader", {Splits}},
      {"vtkSluiceAnomaly", {Splits}},
      {"vtkSluiceContour", {Splits | PerStep}},
      {"vtkSluiceOverview", {Splits | PerStep | Keeps}},
      {"vtkSluiceSlice", {Splits | PerStep}},
      {"vtkSluiceSpatialStatistics", {Splits}},
      {"vtkSluiceFractalDimension", {Splits | PerStep}},
      {"vtkSluiceStreamTracer", {Splits | PerStep}},
      {"vtkSluiceTemporalStatistics", {Splits}},

      {"vtkFileSeriesReader", {Splits}},
      {"vtkNetCDFCFReader", {Splits}},
      {"vtkPVDReader", {Splits}},
      {"vtkXMLImageDataReader", {Splits}},
      {"vtkXMLMultiBlockDataReader", {Splits}},
      {"vtkXMLPImageDataReader", {Splits}},
      {"vtkXMLPPolyDataReader", {Splits}},
      {"vtkXMLPRectilinearGridReader", {Splits}},
      {"vtkXMLPStructuredGridReader", {Splits}},
      {"vtkXMLPUnstructuredGridReader", {Splits}},
      {"vtkXMLPolyDataReader", {Splits}},
      {"vtkXMLRectilinearGridReader", {Splits}},
      {"vtkXMLStructuredGridReader", {Splits}},
      {"vtkXMLUnstructuredGridReader", {Splits}},
      {"vtkLineSource", {Splits}},
      {"vtkPolyPointSource", {Splits}},

      {"vtkPVPostFilter", {Splits | PerStep | Keeps}},
      {"vtkAppendDataSets", {Splits | PerStep}},
      {"vtkCellCenters", {Splits | PerStep}},
      {"vtkCellDataToPointData", {Splits | PerStep | Keeps | Ghosts}},
      {"vtkDataSetTriangleFilter", {Splits | PerStep}},
      {"vtkExtractBlockUsingDataAssembly", {Splits | PerStep}},
      {"vtkExtractTimeSteps", {Splits | PerStep | Keeps}},
      {"vtkGroupDataSetsFilter", {Splits | PerStep}},
      {"vtkIntegrateAttributes", {Splits | PerStep}},
      {"vtkMergeArrays", {Splits | PerStep | Keeps}},
      {"vtkMergeBlocks", {Splits | PerStep}},
      {"vtkMergeVectorComponents", {Splits | PerStep | Keeps, {"GetOutputVectorName"}}},
      {"vtkPassSelectedArrays", {Splits | PerStep | Keeps}},
      {"vtkPointDataToCellData", {Splits | PerStep | Keeps}},
      {"vtkPResampleToImage", {Splits | PerStep | Keeps}},
      {"vtkPVArrayCalculator", {Splits | PerStep | Keeps, {"GetResultArrayName"}}},
      {"vtkPVContourFilter", {Splits | PerStep}},
      {"vtkPVExtractComponent", {Splits | PerStep | Keeps, {"GetOutputArrayName"}}},
      {"vtkPVExtractVOI", {Splits | PerStep | Keeps | AlgorithmTraits::ForgetsWhole}},
      {"vtkPVGradientFilter",
       {Splits | PerStep | Keeps,
        {"GetResultArrayName", "GetDivergenceArrayName", "GetVorticityArrayName",
         "GetQCriterionArrayName"}}},
      {"vtkPVMetaClipDataSet", {Splits | PerStep}},
      {"vtkPVMetaSliceDataSet", {Splits | PerStep}},
      {"vtkPVThreshold", {Splits | PerStep}},
      {"vtkTemporalShiftScale", {Splits | Keeps}},
      {"vtkTransformFilter", {Splits | PerStep | Keeps | Turns}},
      {"vtkWarpScalar", {Splits | PerStep | Keeps}},
      {"vtkWarpVector", {Splits | PerStep | Keeps}},

      {"vtkAdaptiveResampleToImage", {Whole | PerStep}},
      {"vtkAppendArcLength", {Whole | PerStep}},
      {"vtkAppendPolyData", {Whole | PerStep}},
      {"vtkArrowSource", {Whole}},
      {"vtkAttributeDataToTableFilter", {Whole | PerStep}},
      {"vtkBlockIdScalars", {Whole | PerStep}},
      {"vtkCleanPolyData", {Whole | PerStep}},
      {"vtkComputeQuartiles", {Whole | PerStep}},
      {"vtkConvertToPointCloud", {Whole | PerStep}},
      {"vtkCurvatures", {Whole | PerStep}},
      {"vtkDecimatePro", {Whole | PerStep}},
      {"vtkDelimitedTextReader", {Whole}},
      {"vtkExtractEdges", {Whole | PerStep}},
      {"vtkExtractSubsetWithSeed", {Whole | PerStep}},
      {"vtkFeatureEdges", {Whole | PerStep}},
      {"vtkGenerateGlobalIds", {Whole | PerStep}},
      {"vtkGeometryFilter", {Whole | PerStep}},
      {"vtkGhostCellsGenerator", {Whole | PerStep | Keeps}},
      {"vtkHybridProbeFilter", {Whole | PerStep}},
      {"vtkIdFilter", {Whole | PerStep}},
      {"vtkImageGradientMagnitude", {Whole | PerStep}},
      {"vtkImageMedian3D", {Whole | PerStep}},
      {"vtkImageShrink3D", {Whole | PerStep}},
      {"vtkIntegrateFlowThroughSurface", {Whole | PerStep}},
      {"vtkLinearCellExtrusionFilter", {Whole | PerStep}},
      {"vtkLinearSubdivisionFilter", {Whole | PerStep}},
      {"vtkLoopSubdivisionFilter", {Whole | PerStep}},
      {"vtkMinMax", {Whole | PerStep}},
      {"vtkMultiObjectMassProperties", {Whole | PerStep}},
      {"vtkPExtractDataArraysOverTime", {Whole}},
      {"vtkPExtractHistogram", {Whole | PerStep}},
      {"vtkPlotEdges", {Whole | PerStep}},
      {"vtkPPolyDataNormals", {Whole | PerStep}},
      {"vtkPSciVizContingencyStats", {Whole | PerStep}},
      {"vtkPSciVizDescriptiveStats", {Whole | PerStep}},
      {"vtkPSciVizKMeans", {Whole | PerStep}},
      {"vtkPSciVizMultiCorrelativeStats", {Whole | PerStep}},
      {"vtkPSciVizPCAStats", {Whole | PerStep}},
      {"vtkPStreamTracer", {Whole | PerStep}},
      {"vtkPVClipClosedSurface", {Whole | PerStep}},
      {"vtkPVExtractCellsByType", {Whole | PerStep}},
      {"vtkPVGlyphFilter", {Whole | PerStep}},
      {"vtkPVLinearExtrusionFilter", {Whole | PerStep}},
      {"vtkQuadricClustering", {Whole | PerStep}},
      {"vtkReductionFilter", {Whole | PerStep}},
      {"vtkReverseSense", {Whole | PerStep}},
      {"vtkRotationalExtrusionFilter", {Whole | PerStep}},
      {"vtkSmoothPolyDataFilter", {Whole | PerStep}},
      {"vtkStripper", {Whole | PerStep}},
      {"vtkTecplotReader", {Whole | AlgorithmTraits::StaleAtFirst}},
      {"vtkTextureMapToCylinder", {Whole | PerStep}},
      {"vtkTextureMapToPlane", {Whole | PerStep}},
      {"vtkThresholdTable", {Whole | PerStep}},
      {"vtkTimeToTextConvertor", {Whole | PerStep}},
      {"vtkTriangleFilter", {Whole | PerStep}},
      {"vtkTubeFilter", {Whole | PerStep}},

      {"vtkAdaptiveTemporalInterpolator", {Keeps}},
      {"vtkForceTime", {Keeps}},
      {"vtkImageDataToPointSet", {PerStep | Keeps}},
      {"vtkPassThrough", {PerStep | Keeps}},
      {"vtkPCellDataToPointData", {PerStep | Keeps | Ghosts}},
      {"vtkPythonCalculator", {PerStep | Keeps, {"GetArrayName"}}},
      {"vtkRectilinearGridToPointSet", {PerStep | Keeps}},
      {"vtkTemporalDataSetCache", {PerStep | Keeps}},
      {"vtkTemporalSnapToTimeStep", {Keeps}},

      // Its data is already spread over the ranks, and cannot be read again. So is that of all
      // that derive from it.
      {"vtkTrivialProducer", {Never}},
      {"vtkPOpenFOAMReader", {Never}},
      {"vtkPVProbeLineFilter", {Never | PerStep}},
      {"vtkXdmfReader", {Never}},
  };
  const auto found =
      known.find(algorithm->IsA("vtkTrivialProducer") ? "vtkTrivialProducer"
                                                      : ClassNameIn511(algorithm->GetClassName()));
  return found == known.end() ? AlgorithmTraits() : found->second;
}

std::string LabelOf(vtkObjectBase* algorithm) {
  std::string name = algorithm->GetClassName();
  vtkProcessModule* process = vtkProcessModule::GetProcessModule();
  auto* session = vtkPVSessionBase::SafeDownCast(process ? process->GetSession() : nullptr);
  auto* stage = vtkAlgorithm::SafeDownCast(algorithm);
  if (!session || !stage)
    return name;
  const bool filters = stage->GetTotalNumberOfInputConnections() > 0;
  const auto next = vtk::TakeSmartPointer(session->GetProxyDefinitionManager()->NewIterator());
  next->AddTraversalGroupName(filters ? "filters" : "sources");
  next->AddTraversalGroupName(filters ? "internal_filters" : "internal_sources");
  // Of the proxies that share a class, the plain one has the shortest label.
  std::string label;
  for (next->InitTraversal(); !next->IsDoneWithTraversal(); next->GoToNextItem()) {
    vtkPVXMLElement* proxy = next->GetProxyDefinition();
    const std::string own = proxy->GetAttributeOrDefault("label", next->GetProxyName());
    if (name == proxy->GetAttributeOrEmpty("class") && (label.empty() || own.size() < label.size()))
      label = own;
  }
  return label.empty() ? name : label + " (" + name + ")";
}

} // namespace sluice

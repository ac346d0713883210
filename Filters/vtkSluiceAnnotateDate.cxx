#include "vtkSluiceAnnotateDate.h"

#include "Bridge/Arrays.h"

#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStringArray.h>
#include <vtkTable.h>

vtkStandardNewMacro(vtkSluiceAnnotateDate);

int vtkSluiceAnnotateDate::RequestData(vtkInformation*, vtkInformationVector** inputs,
                                       vtkInformationVector* outputs) {
  // The view takes its text from the first rank.
  if (outputs->GetInformationObject(0)->Get(
          vtkStreamingDemandDrivenPipeline::UPDATE_PIECE_NUMBER()) > 0)
    return 1;
  auto* dates = vtkStringArray::SafeDownCast(
      vtkDataObject::GetData(inputs[0])->GetFieldData()->GetAbstractArray("Date"));
  if (!dates || dates->GetNumberOfValues() == 0) {
    vtkErrorMacro("The input has no Date. Use a Sluice Reader whose times are dates, or Sluice "
                  "Temporal Statistics of one.");
    return 1;
  }
  const std::string& date = dates->GetValue(0);
  sluice::AddTexts("Text", {Prefix + date.substr(0, TimeOfDay ? date.size() : date.find('T'))},
                   vtkTable::GetData(outputs)->GetRowData());
  return 1;
}

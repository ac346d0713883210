#include "vtkSluiceRecipeHelper.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Storage/Store.h"

#include <vtkObjectFactory.h>
#include <vtkSMDoubleVectorProperty.h>
#include <vtkSMFileListDomain.h>
#include <vtkSMInputProperty.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMPropertyIterator.h>
#include <vtkSMProxy.h>
#include <vtkSMStringVectorProperty.h>
#include <vtkSmartPointer.h>

#include <set>

namespace {

/// These change no result, and a job that was killed is often run again with others. Our reader's
/// files are told apart step by step instead.
bool IsImmaterial(vtkSMProxy* proxy, const char* key) {
  return sluice::Contains(proxy->GetXMLName(), "Sluice") &&
         sluice::IsOneOf(key, {"FileNames", "Loading", "ShowOverview", "MemoryBudget", "DiskCache",
                               "CacheDirectory", "CacheSize", "BlockSize", "CompartmentSize"});
}

void DescribeProxy(vtkSMProxy* proxy, std::set<vtkSMProxy*>& seen, std::string& text);

void DescribeValues(vtkSMProperty* property, std::set<vtkSMProxy*>& seen, std::string& text) {
  const bool proxies = vtkSMProxyProperty::SafeDownCast(property) != nullptr;
  if (!proxies && !vtkSMVectorProperty::SafeDownCast(property))
    return;
  const vtkSMPropertyHelper values(property);
  for (unsigned i = 0; i < values.GetNumberOfElements(); ++i) {
    if (vtkSMInputProperty::SafeDownCast(property))
      text += sluice::Text(values.GetOutputPort(i), ':');
    if (proxies)
      DescribeProxy(values.GetAsProxy(i), seen, text);
    else if (vtkSMDoubleVectorProperty::SafeDownCast(property))
      text += sluice::Text(std::hexfloat, values.GetAsDouble(i));
    else
      text += values.GetAsVariant(i).ToString();
    text += '\0';
  }
}

void DescribeProxy(vtkSMProxy* proxy, std::set<vtkSMProxy*>& seen, std::string& text) {
  if (!proxy || !seen.insert(proxy).second)
    return;
  text += sluice::Text(proxy->GetXMLName(), '(');
  const auto next = vtk::TakeSmartPointer(proxy->NewPropertyIterator());
  for (next->Begin(); !next->IsAtEnd(); next->Next())
    if (!next->GetProperty()->GetInformationOnly() && !IsImmaterial(proxy, next->GetKey())) {
      text += sluice::Text(next->GetKey(), '=');
      DescribeValues(next->GetProperty(), seen, text);
    }
  text += ')';
}

void ListFiles(vtkSMProxy* proxy, std::set<std::string>& files) {
  const auto next = vtk::TakeSmartPointer(proxy->NewPropertyIterator());
  for (next->Begin(); !next->IsAtEnd(); next->Next()) {
    vtkSMProperty* property = next->GetProperty();
    if (property->GetInformationOnly() || !property->FindDomain<vtkSMFileListDomain>())
      continue;
    const vtkSMPropertyHelper names(property);
    for (unsigned i = 0; i < names.GetNumberOfElements(); ++i)
      if (const char* name = names.GetAsString(i); name && *name)
        files.insert(name);
  }
}

} // namespace

vtkStandardNewMacro(vtkSluiceRecipeHelper);

void vtkSluiceRecipeHelper::PostInitializeProxy(vtkSMProxy* writer, vtkPVXMLElement*,
                                                vtkMTimeType) {
  std::set<vtkSMProxy*> seen;
  std::string text;
  DescribeValues(writer->GetProperty("Input"), seen, text);
  vtkSMPropertyHelper(writer, "Recipe")
      .Set(sluice::Text(std::hex, sluice::StoreKey::Of(text).Low).c_str());
  std::set<std::string> files;
  for (vtkSMProxy* proxy : seen)
    if (!sluice::EndsWith(proxy->GetXMLName(), "SluiceReader"))
      ListFiles(proxy, files);
  vtkSMStringVectorProperty::SafeDownCast(writer->GetProperty("InputFiles"))
      ->SetElements(std::vector<std::string>(files.begin(), files.end()));
}

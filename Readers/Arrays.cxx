#include "Readers/Arrays.h"

#include "Core/Base/Strings.h"
#include "Core/Grid/BlockSource.h"

#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStringArray.h>
#include <vtkStructuredGrid.h>
#include <vtkUnsignedCharArray.h>

#include <malloc.h>

#include <mutex>

namespace sluice {
namespace {

class SpareMemory {
public:
  static SpareMemory& Get() {
    // Never destroyed: arrays may outlive any static.
    static auto* const spares = new SpareMemory;
    return *spares;
  }

  /// What cannot be used is freed, so the spares never raise the peak.
  void* Take(std::size_t bytes) {
    const std::lock_guard lock(Lock);
    for (auto spare = Blocks.begin(); spare != Blocks.end(); ++spare)
      if (const std::size_t size = malloc_usable_size(*spare);
          size >= bytes && size <= bytes + bytes / 8) {
        void* block = *spare;
        Blocks.erase(spare);
        return block;
      }
    if (bytes >= Smallest)
      Clear();
    void* block = std::malloc(bytes);
    AdviseHugePages(block, block ? bytes : 0);
    return block;
  }

  static void Give(void* block) {
    SpareMemory& self = Get();
    const std::lock_guard lock(self.Lock);
    if (self.Users > 0 && malloc_usable_size(block) >= Smallest)
      self.Blocks.push_back(block);
    else
      std::free(block);
  }

  void Count(int change) {
    const std::lock_guard lock(Lock);
    if ((Users += change) == 0)
      Clear();
  }

private:
  static constexpr std::size_t Smallest = MiB;

  void Clear() {
    for (void* block : std::exchange(Blocks, {}))
      std::free(block);
  }

  std::mutex Lock;
  std::vector<void*> Blocks;
  int Users = 0;
};

} // namespace

Recycling::Recycling() {
  SpareMemory::Get().Count(1);
}

Recycling::~Recycling() {
  SpareMemory::Get().Count(-1);
}

vtkSmartPointer<vtkDataArray> NewArray(int vtkType, const std::string& name, int components,
                                       Index tuples) {
  auto array = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(vtkType));
  array->SetName(name.c_str());
  array->SetNumberOfComponents(components);
  // Padded, so that it can serve as a block.
  const std::size_t bytes = tuples * components * array->GetDataTypeSize() + Block::Padding;
  void* values = SpareMemory::Get().Take(bytes);
  if (!values)
    throw std::bad_alloc();
  array->SetVoidArray(values, tuples * components, 0,
                      vtkAbstractArray::VTK_DATA_ARRAY_USER_DEFINED);
  array->SetArrayFreeFunction(SpareMemory::Give);
  return array;
}

vtkSmartPointer<vtkDataArray> AsType(vtkDataArray* array, int vtkType) {
  if (array->GetDataType() == vtkType && array->HasStandardMemoryLayout())
    return array;
  auto copy = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(vtkType));
  copy->DeepCopy(array);
  copy->SetName(array->GetName());
  return copy;
}

bool IsQuantity(vtkFieldData* arrays, vtkDataArray* array) {
  auto* attributes = vtkDataSetAttributes::SafeDownCast(arrays);
  return array && array->GetName() &&
         !IsOneOf(array->GetName(),
                  {vtkDataSetAttributes::GhostArrayName(), "vtkValidPointMask"}) &&
         !StartsWith(array->GetName(), "vtkOriginal") &&
         !(attributes &&
           (array == attributes->GetGlobalIds() || array == attributes->GetPedigreeIds()));
}

const std::uint8_t* FlagsOf(vtkFieldData* arrays) {
  auto* flags =
      vtkUnsignedCharArray::SafeDownCast(arrays->GetArray(vtkDataSetAttributes::GhostArrayName()));
  return flags ? flags->GetPointer(0) : nullptr;
}

void AddTexts(const char* name, const std::vector<std::string>& texts, vtkFieldData* arrays) {
  vtkNew<vtkStringArray> array;
  array->SetName(name);
  for (const std::string& text : texts)
    array->InsertNextValue(text);
  arrays->AddArray(array);
}

Box BoxOf(const int* extent) {
  const Box box{{extent[0], extent[2], extent[4]}, {extent[1] + 1, extent[3] + 1, extent[5] + 1}};
  return box.Empty() ? Box() : box;
}

void SetExtent(const Box& box, const std::array<std::vector<double>, 3>& axes, vtkDataSet* grid) {
  const auto coordinates = [&](int axis) {
    auto array =
        NewArray(VTK_DOUBLE, std::string(1, "xyz"[axis]), 1, static_cast<Index>(axes[axis].size()));
    std::copy(axes[axis].begin(), axes[axis].end(), static_cast<double*>(array->GetVoidPointer(0)));
    return array;
  };
  if (auto* image = vtkImageData::SafeDownCast(grid)) {
    image->SetExtent(ExtentOf(box).data());
  } else if (auto* stretched = vtkRectilinearGrid::SafeDownCast(grid)) {
    stretched->SetExtent(ExtentOf(box).data());
    stretched->SetXCoordinates(coordinates(0));
    stretched->SetYCoordinates(coordinates(1));
    stretched->SetZCoordinates(coordinates(2));
  } else if (auto* curved = vtkStructuredGrid::SafeDownCast(grid)) {
    curved->SetExtent(ExtentOf(box).data());
  }
}

} // namespace sluice

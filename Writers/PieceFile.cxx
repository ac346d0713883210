#include "Writers/PieceFile.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Base/File.h"
#include "Executive/GridPieces.h"
#include "Readers/Arrays.h"

#include <vtkBase64Utilities.h>
#include <vtkCallbackCommand.h>
#include <vtkExecutive.h>
#include <vtkFieldData.h>
#include <vtkImageData.h>
#include <vtkObjectFactory.h>
#include <vtkOutputStream.h>
#include <vtkPolyData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLDataObjectWriter.h>
#include <vtkXMLWriter.h>

#include <filesystem>

namespace sluice {
namespace {

/// VTK's own encoder makes one call of the stream for every three bytes.
class BulkBase64 : public vtkOutputStream {
public:
  static BulkBase64* New() { VTK_STANDARD_NEW_BODY(BulkBase64); }
  vtkTypeMacro(BulkBase64, vtkOutputStream);

  int Write(const void* data, std::size_t length) override {
    const auto* bytes = static_cast<const unsigned char*>(data);
    for (; !Rest.empty() && Rest.size() < 3 && length > 0; --length)
      Rest.push_back(*bytes++);
    if (Rest.size() == 3)
      EndWriting();
    Encode(bytes, length / 3 * 3);
    Rest.insert(Rest.end(), bytes + length / 3 * 3, bytes + length);
    return Stream->good() ? 1 : 0;
  }

  int EndWriting() override {
    Encode(Rest.data(), Rest.size());
    Rest.clear();
    return Stream->good() ? 1 : 0;
  }

private:
  void Encode(const unsigned char* bytes, std::size_t length) {
    Letters.resize(std::max(Letters.size(), length / 3 * 4 + 4));
    const auto count = vtkBase64Utilities::Encode(bytes, length, Letters.data());
    Stream->write(reinterpret_cast<const char*>(Letters.data()),
                  static_cast<std::streamsize>(count));
  }

  std::vector<unsigned char> Rest;
  std::vector<unsigned char> Letters;
};

/// The setter is for subclasses, and there is one of those per type of data.
struct StreamSetter : vtkXMLWriter {
  static void Use(vtkXMLWriter* writer, vtkOutputStream* stream) {
    (writer->*&StreamSetter::SetDataStream)(stream);
  }
};

vtkSmartPointer<vtkXMLWriter> WriterFor(vtkDataObject* piece) {
  auto writer =
      vtk::TakeSmartPointer(vtkXMLDataObjectWriter::NewWriter(piece->GetDataObjectType()));
  if (!writer)
    throw InputError("The input has a ", piece->GetClassName(),
                     ", which VTK's XML files cannot hold. Convert it, as with Merge Blocks.");
  return writer;
}

/// VTK's writers put names into the XML as they are.
void EscapeNames(vtkDataObject* piece) {
  for (int place = 0; place < vtkDataObject::NUMBER_OF_ATTRIBUTE_TYPES; ++place) {
    vtkFieldData* arrays = piece->GetAttributesAsFieldData(place);
    std::vector<vtkSmartPointer<vtkAbstractArray>> odd;
    for (int i = 0; arrays && i < arrays->GetNumberOfArrays(); ++i)
      if (const char* name = arrays->GetArrayName(i); name && EscapeXml(name) != name)
        odd.emplace_back(arrays->GetAbstractArray(i));
    for (const auto& array : odd) {
      const auto copy = vtk::TakeSmartPointer(array->NewInstance());
      copy->DeepCopy(array);
      copy->SetName(array->GetName());
      // Under the old name it takes the place and the role of the old one.
      arrays->AddArray(copy);
      copy->SetName(EscapeXml(array->GetName()).c_str());
    }
  }
}

} // namespace

std::string EscapeXml(const std::string& text) {
  std::string escaped;
  for (const char c : text)
    if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\t' || c == '\n' || c == '\r')
      escaped += Text("&#", static_cast<int>(c), ';');
    else
      escaped += c >= 0 && c < ' ' ? '?' : c;
  return escaped;
}

vtkSmartPointer<vtkDataObject> WithoutGhosts(vtkDataObject* piece) {
  auto copy = vtk::TakeSmartPointer(piece->NewInstance());
  copy->ShallowCopy(piece);
  auto* data = vtkDataSet::SafeDownCast(copy);
  if (!data)
    return copy;
  if (AsGrid(data) && OwnExtent(data).Empty())
    data->Initialize();
  if (AsGrid(data) && !(OwnExtent(data) == HeldExtent(data))) {
    const std::array<int, 6> own = ExtentOf(OwnExtent(data));
    if (auto* image = vtkImageData::SafeDownCast(data))
      image->Crop(own.data());
    else if (auto* stretched = vtkRectilinearGrid::SafeDownCast(data))
      stretched->Crop(own.data());
    else
      vtkStructuredGrid::SafeDownCast(data)->Crop(own.data());
  }
  if (!AsGrid(data) && data->HasAnyGhostCells()) {
    // Some versions remove them in place.
    copy->DeepCopy(piece);
    if (auto* surface = vtkPolyData::SafeDownCast(data))
      surface->RemoveGhostCells();
    if (auto* mesh = vtkUnstructuredGrid::SafeDownCast(data))
      mesh->RemoveGhostCells();
  }
  ClearDuplicateFlags(data);
  return copy;
}

std::string ExtensionFor(vtkDataObject* piece) {
  return WriterFor(piece)->GetDefaultFileExtension();
}

void WritePiece(vtkDataObject* piece, const std::string& path) {
  const std::string draft = path + ".part";
  const auto writer = WriterFor(piece);
  EscapeNames(piece);
  StreamSetter::Use(writer, vtkSmartPointer<BulkBase64>::New());
  writer->SetDataModeToBinary();
  writer->SetCompressorTypeToNone();
  writer->SetHeaderTypeToUInt64();
  writer->SetBlockSize(192 * KiB);
  writer->SetFileName(draft.c_str());
  writer->SetInputDataObject(piece);
  // We say what went wrong ourselves.
  vtkNew<vtkCallbackCommand> silence;
  writer->AddObserver(vtkCommand::ErrorEvent, silence);
  writer->GetExecutive()->AddObserver(vtkCommand::ErrorEvent, silence);
  std::error_code error;
  errno = 0;
  if (const Span span("write"); writer->Write() == 0 || writer->GetErrorCode() != 0)
    error.assign(errno != 0 ? errno : EIO, std::generic_category());
  if (const Span span("sync"); !error) {
    File::ForReading(draft).Sync();
    std::filesystem::rename(draft, path, error);
  }
  if (error) {
    std::remove(draft.c_str());
    throw IoError(path, ": cannot write the file: ", error.message(), ".");
  }
}

} // namespace sluice

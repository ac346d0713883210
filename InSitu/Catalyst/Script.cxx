// Runs the scripts that ParaView exports. Debian has no libcatalyst, so this uses the classes
// beneath it. sluice._catalyst is the other half.

#include "InSitu/Catalyst/AsRead.h"
#include "InSitu/Catalyst/Embedding.h"
#include "InSitu/Catalyst/Lockstep.h"
#include "InSitu/Catalyst/Module.h"
#include "InSitu/Catalyst/VtkScene.h"

#include <vtkCPDataDescription.h>
#include <vtkCPInputDataDescription.h>
#include <vtkCPPythonScriptV2Helper.h>
#include <vtkDoubleArray.h>
#include <vtkFieldData.h>
#include <vtkInformation.h>
#include <vtkUnstructuredGrid.h>

#include <list>
#include <set>

namespace sluice::insitu {
namespace {

std::string TextIn(PyObject* text) {
  const char* letters = PyUnicode_AsUTF8(text);
  PyErr_Clear();
  return letters ? letters : "";
}

/// One channel of a step as VTK's data.
struct ShownChannel {
  ShownChannel(const Communicator& ranks, Snapshot data, bool asRead,
               std::optional<Index> ghostLevels)
      : Data(std::move(data)), View(ranks, Data), Vtk(View, asRead, ghostLevels) {}

  const Snapshot Data;
  Scene View;
  const VtkScene Vtk;
};

class Script : public Analysis {
public:
  Script(const Communicator& ranks, ScriptSettings settings)
      : Wanted(std::move(settings)), AllRanks(ranks, Wanted.Script, Wanted.Timeout) {
    std::optional<PythonLock> ofHost;
    if (Py_IsInitialized())
      ofHost.emplace();
    Running = ParaView::Get(ranks, Wanted.Prefix);
    const PythonLock lock;
    vtkSmartPyObject module;
    bool canRender = false;
    ranks.RunCollectively([&] {
      if (!Running->HasPlugin)
        throw Error("Cannot load the plugin in ", Wanted.Prefix, ".");
      module = Checked(PyImport_ImportModule("sluice._catalyst"));
      canRender = Checked(PyObject_CallMethod(module, "can_render", nullptr)) == Py_True;
    });
    canRender = ranks.Agree(canRender);
    ranks.RunCollectively([&] {
      Guard = Checked(PyObject_CallMethod(module, "Script", "ysiNN", Wanted.Script.c_str(),
                                          Wanted.Channel.c_str(), canRender ? 1 : 0,
                                          AllRanks.NewFunction(), NewShowFunction()));
    });
    Helper = vtkSmartPointer<vtkCPPythonScriptV2Helper>::New();
    Call(ranks, [&] { return Helper->PrepareFromScript(Wanted.Script); });
  }

  Script(const Script&) = delete;
  ~Script() override {
    if (!Py_IsInitialized()) {
      Helper->Register(nullptr);
      Guard.ReleaseReference();
      return;
    }
    const PythonLock lock;
    Helper = nullptr;
    Guard = nullptr;
  }

  void Run(Scene& scene) override {
    const Communicator& ranks = scene.Ranks;
    const Snapshot& data = scene.Data;
    const PythonLock lock;
    const auto step = std::make_shared<Step>(scene);
    Current = step;
    vtkCPDataDescription* description = step->Description;
    ranks.RunCollectively([&] { Describe(data, description); });
    if (Imported) {
      Call(ranks, [&] { return Helper->RequestDataDescription(description); });
      if (ranks.Agree(!description->GetIfAnyGridNecessary()))
        return;
    }
    for (const Snapshot* channel : data.Channels())
      Show(NameOf(*channel));
    if (!std::exchange(Imported, true)) {
      // The source that the script makes notes the time, and warns if it gets the same again.
      description->SetTimeData(std::nextafter(data.Time, -INFINITY), data.Step);
      Call(ranks, [&] {
        Checked(PyObject_CallMethod(Guard, "expect_import", nullptr));
        return Helper->Import(description);
      });
      Call(ranks, [&] { return Helper->CatalystInitialize(description); });
      description->SetTimeData(data.Time, data.Step);
    }
    Call(ranks, [&] { return Helper->CatalystExecute(description); });
    Call(ranks, [&] { return TakeResults(); });
  }

  void Finish(const Communicator& ranks) override {
    // A host written in Python may end MPI only after its interpreter.
    if (!Py_IsInitialized())
      return;
    const PythonLock lock;
    Call(ranks, [&] { return Helper->CatalystFinalize(); });
  }

private:
  /// What lasts while one step is run.
  struct Step {
    explicit Step(Scene& given) : Given(given) {}

    Scene& Given;
    std::list<ShownChannel> Shown;
    vtkNew<vtkCPDataDescription> Description;
  };

  std::string NameOf(const Snapshot& channel) const {
    return !channel.Channel.empty()  ? channel.Channel
           : !Wanted.Channel.empty() ? Wanted.Channel
                                     : "input";
  }

  void Describe(const Snapshot& data, vtkCPDataDescription* description) {
    description->SetTimeData(data.Time, data.Step);
    const vtkSmartPyObject names(PyList_New(0));
    for (const Snapshot* channel : data.Channels()) {
      const std::string name = NameOf(*channel);
      if (description->GetInputDescriptionByName(name.c_str()))
        throw InputError("The mesh with no name stands for \"", name,
                         "\", and so does a channel. Set `channel` to another name.");
      description->AddInput(name.c_str());
      Seen.insert(name);
      PyList_Append(names, Checked(PyUnicode_FromString(channel->Channel.c_str())));
    }
    // The script's source for a channel must always find one.
    for (const std::string& name : Seen)
      if (!description->GetInputDescriptionByName(name.c_str())) {
        description->AddInput(name.c_str());
        description->GetInputDescriptionByName(name.c_str())
            ->SetGrid(vtkNew<vtkUnstructuredGrid>());
      }
    const vtkSmartPyObject parameters(PyDict_New());
    for (const auto& [name, numbers] : data.Parameters) {
      const vtkSmartPyObject list(PyList_New(0));
      for (const double number : numbers)
        PyList_Append(list, Checked(PyFloat_FromDouble(number)));
      PyDict_SetItem(parameters, Checked(PyUnicode_FromString(name.c_str())), list);
    }
    Checked(PyObject_CallMethod(Guard, "begin_step", "LdOO", static_cast<long long>(data.Step),
                                data.Time, names.GetPointer(), parameters.GetPointer()));
  }

  /// Collective: gives the step's description the data of one channel.
  void Show(const std::string& name) {
    const std::shared_ptr<Step> now = Current.lock();
    if (!now)
      throw InputError("The simulation's data is there only during a step.");
    const Scene& scene = now->Given;
    for (const Snapshot* channel : scene.Data.Channels()) {
      if (NameOf(*channel) != name)
        continue;
      const bool asRead = Readers.count(name) > 0 && channel->Form.IsPlainGrid();
      const Snapshot own = scene.Data.OnChannel(channel->Channel);
      const VtkScene& shown =
          now->Shown
              .emplace_back(scene.Ranks, asRead ? AsRead(own, Readers[name]) : own, asRead,
                            Wanted.GhostLevels)
              .Vtk;
      CopiedBytes += shown.CopiedBytes;
      vtkNew<vtkDoubleArray> time;
      time->SetName("TimeValue");
      time->InsertNextValue(own.Time);
      shown.Data->GetFieldData()->AddArray(time);
      shown.Data->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(), own.Time);
      vtkCPInputDataDescription* input = now->Description->GetInputDescriptionByName(name.c_str());
      input->SetGrid(shown.Data);
      input->SetWholeExtent(ExtentOf(shown.Whole).data());
    }
  }

  /// For Python: shows a channel anew. It takes its name; and if a SluiceReader stands for it, that
  /// one's grid and arrays.
  PyObject* NewShowFunction() {
    const auto show = [](PyObject* capsule, PyObject* arguments) -> PyObject* {
      auto& self = *static_cast<Script*>(PyCapsule_GetPointer(capsule, nullptr));
      std::vector<std::string> texts;
      for (Py_ssize_t i = 0; i < PyTuple_Size(arguments); ++i)
        texts.push_back(TextIn(PyTuple_GetItem(arguments, i)));
      try {
        self.Readers.erase(texts.at(0));
        if (texts.size() > 1)
          self.Readers[texts[0]] = {texts[1], {texts.begin() + 2, texts.end()}};
        self.Show(texts[0]);
      } catch (const std::exception& error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
        return nullptr;
      }
      Py_RETURN_NONE;
    };
    static PyMethodDef method{ShowFunctionName, show, METH_VARARGS, nullptr};
    return PyCFunction_New(&method, vtkSmartPyObject(PyCapsule_New(this, nullptr, nullptr)));
  }

  bool TakeResults() {
    const vtkSmartPyObject results = Checked(PyObject_CallMethod(Guard, "results", nullptr));
    PyObject* name = nullptr;
    PyObject* list = nullptr;
    for (Py_ssize_t at = 0; PyDict_Next(results, &at, &name, &list) != 0;) {
      std::vector<double>& numbers = Results[TextIn(name)] = {};
      for (Py_ssize_t i = 0; i < PyList_Size(list); ++i)
        numbers.push_back(PyFloat_AsDouble(PyList_GetItem(list, i)));
    }
    return true;
  }

  void Call(const Communicator& ranks, const std::function<bool()>& work) {
    bool succeeded = false;
    // First the cause, from the ranks that know it.
    ranks.RunCollectively([&] {
      succeeded = work();
      if (const std::string failure =
              TextIn(Checked(PyObject_CallMethod(Guard, "take_failure", nullptr)));
          !failure.empty())
        throw InputError(Wanted.Script, failure);
    });
    if (!ranks.Agree(succeeded))
      throw InputError(Wanted.Script, ": the script failed.");
  }

  ScriptSettings Wanted;
  Lockstep AllRanks;
  std::shared_ptr<ParaView> Running;
  vtkSmartPointer<vtkCPPythonScriptV2Helper> Helper;
  vtkSmartPyObject Guard;
  /// The channels of all steps so far, and those that a SluiceReader stands for.
  std::set<std::string> Seen;
  std::map<std::string, ReaderChoice> Readers;
  std::weak_ptr<Step> Current;
  bool Imported = false;
};

} // namespace
} // namespace sluice::insitu

extern "C" sluice::insitu::Analysis*
SluiceNewScript(const sluice::Communicator& ranks, const sluice::insitu::ScriptSettings& settings) {
  return new sluice::insitu::Script(ranks, settings);
}

// Catalyst scripts. ParaView is in a module of its own, which is loaded only when one is due.

#include "InSitu/Analyses/Analysis.h"
#include "InSitu/Catalyst/Module.h"

#include <dlfcn.h>

#include <filesystem>

namespace sluice::insitu {
namespace {

class Scripts : public Analysis {
public:
  explicit Scripts(Keys& keys) {
    TakeFields(keys);
    Wanted.Channel = keys.Text("channel").value_or("");
    Wanted.GhostLevels = keys.Integer("ghost_levels", 0, 8);
    Wanted.Timeout = keys.Number("timeout").value_or(Wanted.Timeout);
    if (Wanted.Timeout <= 0)
      throw keys.Mistake("timeout", "must be above 0, in seconds.");
    const std::optional<std::string> script = keys.Text(keys.Required("script"));
    if (!script)
      return;
    namespace fs = std::filesystem;
    std::error_code error;
    const std::string beside = keys.Absolute(fs::path(keys.Path()).parent_path() / *script);
    Wanted.Script = fs::exists(beside, error) ? beside : keys.Absolute(*script);
    if (script->empty() || !fs::exists(Wanted.Script, error))
      throw keys.Mistake("script", "is \"", *script,
                         "\", which is neither beside the settings nor in the working folder.");
  }

  void Run(Scene& scene) override {
    if (!Script) {
      NewScript make = nullptr;
      scene.Ranks.RunCollectively([&] { make = Load(); });
      Script.reset(make(scene.Ranks, Wanted));
    }
    MeshForm all;
    for (const Snapshot* channel : scene.Data.Channels())
      all.Fields.insert(all.Fields.end(), channel->Form.Fields.begin(), channel->Form.Fields.end());
    FieldsIn(all);
    const Snapshot some = scene.Data.SelectOrAll(Fields);
    Scene part(scene.Ranks, some);
    Script->Run(part);
    CopiedBytes = Script->CopiedBytes;
    Results = Script->Results;
  }

  void Finish(const Communicator& ranks) override {
    if (Script)
      Script->Finish(ranks);
  }

private:
  NewScript Load() {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&MakeCatalyst), &library);
    Wanted.Prefix = std::filesystem::canonical(library.dli_fname).parent_path().parent_path();
    const std::string path = Wanted.Prefix + "/lib/libSluiceCatalyst.so";
    // Python's own modules look for its symbols among the global ones. It is never unloaded.
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* make = module ? dlsym(module, "SluiceNewScript") : nullptr;
    if (!make)
      throw Error("Cannot load Catalyst: ", dlerror(), ". It needs a Sluice built with ParaView.");
    return reinterpret_cast<NewScript>(make);
  }

  ScriptSettings Wanted;
  std::unique_ptr<Analysis> Script;
};

} // namespace

std::unique_ptr<Analysis> MakeCatalyst(Keys& keys, const Units& /*units*/) {
  return std::make_unique<Scripts>(keys);
}

} // namespace sluice::insitu

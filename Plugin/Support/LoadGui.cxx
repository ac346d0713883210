#include "Plugin/Support/LoadGui.h"

#include <vtkNew.h>
#include <vtkPVPluginLoader.h>

#include <dlfcn.h>

#include <filesystem>

namespace sluice {

void LoadGui() {
  Dl_info self{};
  if (!dlsym(RTLD_DEFAULT, "qVersion") || dladdr(reinterpret_cast<void*>(&LoadGui), &self) == 0)
    return;
  const std::filesystem::path path =
      (std::filesystem::path(self.dli_fname).parent_path() / "../../gui/SluiceGui/SluiceGui.so")
          .lexically_normal();
  if (std::error_code error; std::filesystem::exists(path, error))
    vtkNew<vtkPVPluginLoader>()->LoadPlugin(path.c_str());
}

} // namespace sluice

#include "InSitu/Analyses/Analysis.h"

#include <cstdio>

namespace sluice::insitu {

void Analysis::Claim() {
  if (!Steps || Lock)
    return;
  Steps->RequireOurs();
  Lock.emplace(Output);
}

void Analysis::Resume(const Communicator& /*ranks*/, Index step) {
  if (Steps)
    Steps->ReplaceFrom(step);
}

void Analysis::Finish(const Communicator& ranks) {
  if (Steps)
    Steps->Finish(ranks);
}

void Analysis::TakeField(Keys& keys, const char* synonym) {
  const bool other = synonym && keys.Has(synonym) && !keys.Has("field");
  Fields = {keys.Text(keys.Required(other ? synonym : "field")).value_or("")};
}

void Analysis::TakeFields(Keys& keys) {
  for (const char* key : {"field", "fields"})
    for (const std::string& name : keys.Texts(key))
      if (!IsIn(name, Fields))
        Fields.push_back(name);
}

std::vector<std::size_t> Analysis::FieldsIn(const MeshForm& form) const {
  std::vector<std::size_t> places;
  for (const std::string& name : Fields)
    places.push_back(form.Find(name));
  for (std::size_t place = 0; Fields.empty() && place < form.Fields.size(); ++place)
    places.push_back(place);
  return places;
}

void Tell(const Communicator& ranks, const std::string& message) {
  if (ranks.Rank() == 0)
    std::fputs(Text("sluice: ", message, "\n").c_str(), stderr);
}

} // namespace sluice::insitu

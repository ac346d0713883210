#include "Core/Output/ArrayLineage.h"

#include "Core/Analysis/Reducer.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Output/CfLayout.h"

#include <regex>

namespace sluice {
namespace {

/// CF allows a climatology only its two entries for time, so an earlier one becomes a comment.
std::string ClimatologyMethods(const std::string& before, const std::string& method) {
  static const std::regex timeEntry(
      R"(time\w*: *(\w+)( +(within|over) +\w+)?( *\([^)]{0,200}\))?)");
  std::smatch match;
  const std::string earlier = std::regex_search(before, match, timeEntry) ? match.str(1) : "point";
  // It is of all the pooled steps, not of the years' own deviations.
  const bool spread = !IsOneOf(method, {"mean", "minimum", "maximum", "sum"});
  return Text(Trim(std::regex_replace(before, timeEntry, "")), " time: ", spread ? earlier : method,
              " within years time: ", method, " over years",
              spread || earlier == "point" || earlier == method
                  ? ""
                  : " (comment: of each step's " + earlier + ")");
}

/// CF has no word for most percentiles, for a trend or a covariance, so those are ours.
std::string CellMethodFor(const std::string& word) {
  for (int statistic = 0; statistic <= static_cast<int>(Statistic::Count); ++statistic)
    if (word == SuffixOf(static_cast<Statistic>(statistic)) + 1)
      return MethodOf(static_cast<Statistic>(statistic));
  return word == "integral" ? "sum"
         : word == "p50"    ? "median"
         : word[0] == 'p'   ? "percentile"
                            : word;
}

} // namespace

ArrayLineage::ArrayLineage(const std::string& name, const Provenance& provenance,
                           std::size_t stages) {
  if (!provenance.Source || provenance.Changes.Has(name))
    return;
  const DataSet& source = *provenance.Source;
  if (IsIn(name, source.Selected)) {
    // On a cylinder, the vector's components are not the stored ones.
    IsVector = name == VectorName;
    Fields = IsVector && source.Grid.Cylindrical ? std::vector<const Field*>()
                                                 : source.ComponentsOf(name);
    TimeUnit = source.Dates ? "year" : source.PlainUnit;
    return;
  }
  static const std::regex made("average|minimum|maximum|stddev|sum|count|integral|anomaly|trend|"
                               "covariance|correlation|p[0-9.]+");
  const std::size_t last = name.rfind('_');
  if (last == std::string::npos || name.size() - last > 400 ||
      !std::regex_match(name.substr(last + 1), made))
    return;
  // ParaView's own statistics name their arrays as ours do.
  Operation operation{name.substr(last + 1),
                      stages > 0 ? provenance.Reductions[stages - 1] : Reduction{"time"}};
  stages -= stages > 0 ? 1 : 0;
  const bool pairs = StartsWith(operation.Word, "co") && operation.Word != "count";
  for (std::size_t end = pairs ? name.find('_') : last;
       Fields.empty() && (pairs ? end < last : end == last); end = name.find('_', end + 1)) {
    if (pairs) {
      operation.Partner = name.substr(end + 1, last - end - 1);
      const ArrayLineage partner(operation.Partner, provenance, stages);
      if (partner.Fields.empty())
        continue;
      operation.PartnerUnits = partner.Describe(*partner.Fields[0]).TextOf("units");
    }
    *this = ArrayLineage(name.substr(0, end), provenance, stages);
    Suffix += name.substr(end);
    Operations.push_back(operation);
  }
}

ArrayLineage::ArrayLineage(const ArrayDescriptor& array, const Provenance& provenance)
    : ArrayLineage(array.Name, provenance, provenance.Reductions.size()) {
  if (static_cast<int>(Fields.size()) != array.Components)
    Fields.clear();
  IsVector = IsVector && !Fields.empty();
}

void ArrayLineage::Apply(const Operation& operation, Attributes& attributes) const {
  const std::string& word = operation.Word;
  const std::string units = attributes.TextOf("units");
  const auto multiply = [&](const std::string& factor) {
    if (units.empty() || factor.empty())
      attributes.Items.erase("units");
    else
      attributes.Set("units", Contains(units, "/") ? Text('(', units, ") ", factor)
                                                   : Text(units, ' ', factor));
  };
  if (word == "count" || word == "correlation")
    attributes.Set("units", "1");
  else if (word == "trend")
    multiply(TimeUnit.empty() ? "" : TimeUnit + "-1");
  else if (word == "integral")
    multiply(operation.By.Measure);
  else if (word == "covariance")
    multiply(Contains(operation.PartnerUnits, "/") ? Text('(', operation.PartnerUnits, ')')
                                                   : operation.PartnerUnits);

  if (word != "average") {
    attributes.Items.erase("standard_name");
    const std::string what = word[0] == 'p'              ? "percentile " + word.substr(1)
                             : operation.Partner.empty() ? word
                                                         : word + " with " + operation.Partner;
    attributes.Set("long_name", Text(attributes.TextOf("long_name"), " (", what, ')'));
  }
  const std::string before = attributes.TextOf("cell_methods");
  if (word != "anomaly")
    attributes.Set("cell_methods",
                   Trim(operation.By.Pools
                            ? ClimatologyMethods(before, CellMethodFor(word))
                            : Text(before, ' ', operation.By.Over, ": ", CellMethodFor(word))));
}

Attributes ArrayLineage::Describe(const Field& field) const {
  const Attributes& source =
      field.Described ? *field.Described : field.Stored.Of->First.Source->Attrs;
  Attributes attributes;
  CopyAttributes(source, {"units", "long_name", "standard_name", "positive", "cell_methods"},
                 attributes);
  for (const Operation& operation : Operations) {
    attributes.SetDefault("long_name",
                          field.StandardName.empty() ? field.Name : field.StandardName);
    Apply(operation, attributes);
  }
  return attributes;
}

} // namespace sluice

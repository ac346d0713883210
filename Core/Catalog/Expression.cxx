#include "Core/Catalog/Expression.h"

#include "Core/Base/Error.h"
#include "Core/Base/Ranges.h"
#include "Core/Base/Strings.h"
#include "Core/Catalog/Derivatives.h"

#include <muParser.h>

#include <map>
#include <numeric>
#include <regex>

namespace sluice {
namespace {

/// The matcher takes stack in proportion to the text.
constexpr std::size_t LongestFormula = 4000;

const std::regex
    FormulaHead(R"(\s*([A-Za-z_\x80-\xFF][\w\x80-\xFF]*)\s*(?:\[([^\]]*)\])?\s*=(?!=))");

/// A comparison or a choice must not turn an invalid value back into a number.
template <typename Operation>
double OfValid(double a, double b) {
  return std::isfinite(a) && std::isfinite(b) ? Operation()(a, b) : NAN;
}

/// They stand in for muparser's own, as "~<".
void DefineOperators(mu::Parser& parser) {
  using Two = double (*)(double, double);
  for (const auto& [name, compare] :
       std::map<std::string, Two>{{"<", OfValid<std::less<>>},
                                  {"<=", OfValid<std::less_equal<>>},
                                  {">", OfValid<std::greater<>>},
                                  {">=", OfValid<std::greater_equal<>>},
                                  {"==", OfValid<std::equal_to<>>},
                                  {"!=", OfValid<std::not_equal_to<>>}})
    parser.DefineOprt('~' + name, compare, mu::prCMP);
  parser.DefineOprt("~&", OfValid<std::logical_and<>>, mu::prLAND);
  parser.DefineOprt("~|", OfValid<std::logical_or<>>, mu::prLOR);
}

double Least(const double* values, int count) {
  return std::all_of(values, values + count, [](double value) { return std::isfinite(value); })
             ? *std::min_element(values, values + count)
             : NAN;
}

double Greatest(const double* values, int count) {
  return std::isnan(Least(values, count)) ? NAN : *std::max_element(values, values + count);
}

/// NumPy's names for what muparser lacks.
void DefineFunctions(mu::Parser& parser) {
  using One = double (*)(double);
  using Two = double (*)(double, double);
  for (const auto& [name, function] : std::map<std::string, One>{
           {"floor", std::floor},
           {"ceil", std::ceil},
           {"round", std::nearbyint},
           {"arcsin", std::asin},
           {"arccos", std::acos},
           {"arctan", std::atan},
           {"log", std::log},
           {"not", [](double test) { return OfValid<std::equal_to<>>(test, 0); }},
           {"sign",
            [](double x) { return OfValid<std::greater<>>(x, 0) - OfValid<std::less<>>(x, 0); }},
           {"radians", [](double angle) { return angle * M_PI / 180; }},
           {"degrees", [](double angle) { return angle * 180 / M_PI; }}})
    parser.DefineFun(name, function);
  for (const auto& [name, function] : std::map<std::string, Two>{
           {"pow", std::pow},
           {"arctan2", std::atan2},

           {"mod", [](double a, double b) { return a - b * std::floor(a / b); }}})
    parser.DefineFun(name, function);
  parser.DefineFun(
      "hypot", +[](const double* values, int count) {
        return std::sqrt(std::inner_product(values, values + count, values, 0.0));
      });
  for (const char* name : {"where", "if"})
    parser.DefineFun(
        name, +[](double test, double then, double otherwise) {
          return !std::isfinite(test) ? NAN : test != 0 ? then : otherwise;
        });
  for (const char* name : {"min", "minimum"})
    parser.DefineFun(name, Least);
  for (const char* name : {"max", "maximum"})
    parser.DefineFun(name, Greatest);
  DefineOperators(parser);
  parser.DefineConst("nan", NAN);
  parser.DefineConst("pi", M_PI);
}

std::string Unquoted(const std::string& name) {
  return name[0] == '"' ? name.substr(1, name.size() - 2) : name;
}

} // namespace

std::string Expression::NameIn(const std::string& formula) {
  std::smatch head;
  return formula.size() <= LongestFormula &&
                 std::regex_search(formula, head, FormulaHead,
                                   std::regex_constants::match_continuous)
             ? head.str(1)
             : "";
}

void Expression::Refuse(std::size_t place, const std::string& why) const {
  // A character may have several bytes.
  const auto column = std::count_if(
      Formula.begin(), Formula.begin() + static_cast<Index>(std::min(place, Formula.size())),
      [](char c) { return (c & 0xC0) != 0x80; });
  throw InputError("Formulas has a mistake: ", why, "\n  ", Formula, "\n  ",
                   std::string(column, ' '), '^');
}

Expression::Expression(std::string formula) : Name(NameIn(formula)), Formula(std::move(formula)) {
  if (Formula.size() > LongestFormula)
    throw InputError("Formulas has one of over ", LongestFormula,
                     " characters. Give its parts names of their own.");
  std::smatch head;
  if (!std::regex_search(Formula, head, FormulaHead, std::regex_constants::match_continuous))
    Refuse(0, "write a name, an equals sign and an expression, as in \"speed = hypot(u, v)\".");
  Units = Trim(head[2]);
  Body = Trim(head.suffix());
  Translate(head.length());
  try {
    const Evaluator trial(*this);
    trial.Parser->Eval();
    if (trial.Parser->GetNumResults() != 1)
      Refuse(Formula.rfind(','), "a comma stands outside a function. Write decimals with a point.");
  } catch (const mu::ParserError& error) {
    // Its own words would tell of the operands by their numbers.
    const mu::EErrorCodes code = error.GetCode();
    const bool atEnd = code == mu::ecUNEXPECTED_EOF || code == mu::ecEMPTY_EXPRESSION ||
                       code == mu::ecMISSING_PARENS;
    const bool counts = code == mu::ecTOO_MANY_PARAMS || code == mu::ecTOO_FEW_PARAMS;
    const std::size_t token = Code.rfind(error.GetToken(), std::max(0, error.GetPos()));
    Refuse(atEnd || token >= Origins.size() ? Formula.size() : Origins[token],
           code == mu::ecMISSING_PARENS ? "a bracket is not closed."
           : atEnd                      ? "it ends too soon."
           : counts                     ? error.GetToken() + " takes another number of arguments."
                                        : "this cannot stand here.");
  }
}

void Expression::Translate(std::size_t start) {
  const std::string name = R"("[^"]+"|[A-Za-z_\x80-\xFF][\w\x80-\xFF]*(?:\[\d\])?)";
  static const std::regex names(name);
  static const std::regex token(R"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|()" + name +
                                R"()(\s*\()?|\*\*|[=!<>]=|&&|\|\||[^])");
  static const std::map<std::string, std::string> spellings{
      {"**", "^"},  {"&", "~&"},  {"&&", "~&"}, {"and", "~&"},  {"|", "~|"},
      {"||", "~|"}, {"or", "~|"}, {"pi", "pi"}, {"nan", "nan"}, {"\u2212", "-"}};
  // Per open bracket: whether a comparison has come since the last "and", "or" or comma.
  std::vector<bool> compares{false};
  mu::Parser library;
  DefineFunctions(library);
  std::smatch found;
  for (std::size_t at = start; std::regex_search(Formula.cbegin() + static_cast<Index>(at),
                                                 Formula.cend(), found, token);) {
    std::string code = found.str(found[1].matched ? 1 : 0);
    std::size_t end = at + code.size();
    if (spellings.count(code) > 0) {
      code = spellings.at(code);
    } else if (IsOneOf(code, {"<", "<=", ">", ">=", "==", "!="})) {
      if (compares.back())
        Refuse(at, "comparisons do not chain. Write (a < b) and (b < c).");
      compares.back() = true;
      code.insert(0, "~");
    } else if (code == "?" || code == "~") {
      Refuse(at,
             code == "?" ? "to choose, write where(test, a, b)." : "to negate, write not(test).");
    } else if (code == "=") {
      Refuse(at, "to compare, write ==.");
    } else if (found[2].matched && !Derivatives::OutputNamed(code)) {
      std::vector<std::string> functions;
      for (const auto& function : library.GetFunDef())
        functions.push_back(function.first);
      if (!IsIn(code, functions))
        Refuse(at,
               Text("there is no function \"", code, "\". Choose from: ", Join(functions), "."));
      code += '(';
      end = at + found.length();
    } else if (found[1].matched) {
      Operand operand{Unquoted(code), {}, at};
      if (found[2].matched) {
        const std::size_t first = at + found.length();
        end = std::min(Formula.find(')', first), Formula.size() - 1) + 1;
        const std::string list = Formula.substr(first, end - first);
        for (std::sregex_iterator next(list.begin(), list.end(), names), last; next != last; ++next)
          operand.Arguments.push_back(Unquoted(next->str()));
        if (!EndsWith(list, ")") ||
            std::regex_replace(list, names, "").find_first_not_of(" ,)") != std::string::npos)
          Refuse(first,
                 code + " takes the names of variables. Give an expression a formula of its own.");
      }
      const auto same = FindIf(Operands, [&](const Operand& other) {
        return other.Name == operand.Name && other.Arguments == operand.Arguments;
      });
      code = Text(" v", same - Operands.begin(), ' ');
      if (same == Operands.end())
        Operands.push_back(operand);
    }
    if (EndsWith(code, "("))
      compares.push_back(false);
    else if (code == ")" && compares.size() > 1)
      compares.pop_back();
    else if (IsOneOf(code, {"~&", "~|", ","}))
      compares.back() = false;
    Code += code;
    Origins.resize(Code.size(), at);
    at = end;
  }
}

bool Expression::IsBare() const {
  return Trim(Code) == "v0";
}

Expression::Evaluator::Evaluator(const Expression& expression)
    : Values(expression.Operands.size()), Parser(std::make_unique<mu::Parser>()) {
  DefineFunctions(*Parser);
  for (std::size_t i = 0; i < Values.size(); ++i)
    Parser->DefineVar("v" + std::to_string(i), &Values[i]);
  Parser->SetExpr(expression.Code);
}

Expression::Evaluator::~Evaluator() = default;

void Expression::Evaluator::Run(const std::vector<std::vector<double>>& operands, Index count,
                                double* results) {
  for (Index i = 0; i < count; ++i) {
    bool valid = true;
    for (std::size_t operand = 0; operand < Values.size(); ++operand)
      valid &= !std::isnan(Values[operand] = operands[operand][i]);
    const double result = valid ? Parser->Eval() : NAN;
    results[i] = std::isfinite(result) ? result : NAN;
  }
}

} // namespace sluice

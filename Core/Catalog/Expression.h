#pragma once

#include "Core/Base/Box.h"

#include <memory>
#include <string>
#include <vector>

namespace mu {
class Parser;
} // namespace mu

namespace sluice {

/// One of the reader's Formulas, as "speed [m/s] = hypot(u, v)". muparser evaluates it.
class Expression {
public:
  /// A variable, a coordinate or a derivative that it uses.
  struct Operand {
    std::string Name;
    /// Of a derivative: the variables in its brackets.
    std::vector<std::string> Arguments;
    /// Where it first stands in the formula.
    std::size_t Place = 0;
  };

  /// Throws InputError.
  explicit Expression(std::string formula);
  /// The name before the equals sign; empty if there is none.
  static std::string NameIn(const std::string& formula);
  /// Throws the InputError that points at a place in the formula.
  [[noreturn]] void Refuse(std::size_t place, const std::string& why) const;

  /// For one thread.
  class Evaluator {
  public:
    explicit Evaluator(const Expression& expression);
    ~Evaluator();
    /// `operands` has `count` values of each. A result is NaN if one of its operands is, or if it
    /// is not finite.
    void Run(const std::vector<std::vector<double>>& operands, Index count, double* results);

  private:
    friend Expression;
    std::vector<double> Values;
    std::unique_ptr<mu::Parser> Parser;
  };

  std::string Name;
  std::string Units;
  /// What follows the equals sign.
  std::string Body;
  std::vector<Operand> Operands;

  /// Whether it is one operand, and nothing else.
  bool IsBare() const;

private:
  void Translate(std::size_t start);

  std::string Formula;
  /// As muparser gets it, with operands named by their numbers; and where each of its characters
  /// comes from.
  std::string Code;
  std::vector<std::size_t> Origins;
};

} // namespace sluice

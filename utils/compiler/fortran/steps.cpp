#include "utils/compiler/fortran/steps.h"

#include <flang/Evaluate/tools.h>
#include <flang/Parser/parse-tree-visitor.h>

using namespace Fortran;

namespace ferry::fortran {
namespace {

using Index = evaluate::SubscriptInteger;
using Number = evaluate::Expr<Index>;

std::optional<evaluate::Expr<evaluate::SomeType>> &meaningOf(parser::Subscript &Written) {
  return Written.thing.thing.value().typedExpr->v;
}

Number valueOf(parser::Subscript &Written) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the analysis has succeeded.
  auto Integer = std::get<evaluate::Expr<evaluate::SomeInteger>>(meaningOf(Written)->u);
  return evaluate::ConvertToType<Index>(std::move(Integer));
}

void keepStep(parser::SubscriptTriplet &Section) {
  auto &[Lower, Upper, Step] = Section.t;
  if (!Step)
    return;
  Number Marked(evaluate::Divide<Index>(valueOf(*Step), Number(0)));
  Number Sum(
      evaluate::Add<Index>(Upper ? valueOf(*Upper) : Number(NoUpperBound), std::move(Marked)));
  meaningOf(*Step) = evaluate::AsGenericExpr(std::move(Sum));
  Upper = std::exchange(Step, std::nullopt);
}

struct Visitor {
  template <typename Node> bool Pre(Node &) { return true; }
  template <typename Node> void Post(Node &) {}
  /// Sections within a subscript are no list items.
  bool Pre(parser::Expr &) { return false; }
  bool Pre(parser::OmpClause &Clause) {
    MovesData = std::holds_alternative<parser::OmpClause::Map>(Clause.u) ||
                std::holds_alternative<parser::OmpClause::To>(Clause.u) ||
                std::holds_alternative<parser::OmpClause::From>(Clause.u);
    return MovesData;
  }
  void Post(parser::OmpClause &) { MovesData = false; }
  void Post(parser::SubscriptTriplet
                &Section) { // NOLINT(readability-make-member-function-const): or the template wins.
    if (MovesData)
      keepStep(Section);
  }

  bool MovesData = false;
};

} // namespace

void keepSteps(parser::Program &Source) {
  Visitor Finder;
  parser::Walk(Source, Finder);
}

} // namespace ferry::fortran

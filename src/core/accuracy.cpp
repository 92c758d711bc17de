#include "rowcol/accuracy.hpp"

#include "core/options.hpp"

namespace rowcol {

Accuracy parse_accuracy(std::string_view name) {
  return parse_choice<Accuracy>("accuracy", name, {"standard", "high"});
}

}  // namespace rowcol

#pragma once
// GATK's -A and -AX name classes of annotations, each of which writes some fields.

#include <set>
#include <string>

#include "src/commands/gatk/arguments.hpp"

namespace plait::gatk {

struct AnnotationChoice {
  std::set<std::string> added;
  std::set<std::string> excluded;
  bool allele_group = false;  ///< whether -G asks for all allele-specific ones
};

/// Adds the options that write exactly the chosen fields. Throws if -A names an annotation that plait lacks.
void translate_annotations(const AnnotationChoice& choice, Translation& translation);

/// The annotations that plait has, separated by commas.
std::string annotation_names();

}  // namespace plait::gatk

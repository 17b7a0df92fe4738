#pragma once
// The learnt model as lines of a VCF header. docs/model.md gives the format; every later release must read it.

#include <span>
#include <string>

#include "callers/model/learnt_model.hpp"

namespace plait::output {

std::string model_header_lines(const model::LearntModel& model);

/// Only the lines that version 2 of the format added.
std::string profile_header_lines(const model::LearntModel& model);

bool has_model(std::span<const std::string> header);

/// Reads the model for `libraries` from the header of a VCF or BCF file that plait wrote. A library that the file lacks
/// gets the values of its sample's first library, or else of the file's only sample, with a warning. Profiles that the
/// file lacks are marked as missing.
/// `platforms` are by library, or empty if all reads are short. A library whose platform the file has no model of comes
/// back with another platform, and must be learnt.
model::LearntModel read_model(const std::string& path, std::span<const LibraryName> libraries,
                              std::span<const Platform> platforms = {});

}  // namespace plait::output

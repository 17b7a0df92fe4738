#pragma once
// Annotations that a user does not want in the records.

#include <array>
#include <span>
#include <string>
#include <string_view>

namespace plait {

/// The fields that only describe a call. A sample's field has FORMAT/ before its name.
inline constexpr auto kOmittableFields = std::to_array<std::string_view>({"AC",
                                                                          "AF",
                                                                          "AN",
                                                                          "AS_BaseQRankSum",
                                                                          "AS_FS",
                                                                          "AS_MQ",
                                                                          "AS_MQRankSum",
                                                                          "AS_QD",
                                                                          "AS_RAW_BaseQRankSum",
                                                                          "AS_RAW_MQ",
                                                                          "AS_RAW_MQRankSum",
                                                                          "AS_RAW_ReadPosRankSum",
                                                                          "AS_ReadPosRankSum",
                                                                          "AS_SB_TABLE",
                                                                          "AS_SOR",
                                                                          "BaseQRankSum",
                                                                          "DP",
                                                                          "ExcessHet",
                                                                          "FS",
                                                                          "MLEAC",
                                                                          "MLEAF",
                                                                          "MQ",
                                                                          "MQRankSum",
                                                                          "QD",
                                                                          "RAW_MQandDP",
                                                                          "ReadPosRankSum",
                                                                          "SOR",
                                                                          "FORMAT/AD",
                                                                          "FORMAT/DP",
                                                                          "FORMAT/SB"});

/// Takes the `fields` out of the last line of `text`, a record that has no line ending yet.
void omit_fields(std::span<const std::string> fields, std::string& text);

}  // namespace plait

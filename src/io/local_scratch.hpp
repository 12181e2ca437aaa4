#pragma once

#include <memory>
#include <string>

#include "millrace/io/file_system.hpp"

namespace millrace::detail {

/// Makes the names in a folder durable.
void sync_folder(const std::string& path);

/// FileSystem::make_scratch for local folders.
std::unique_ptr<ScratchFolder> make_local_scratch(const std::string& parent,
                                                  const std::string& prefix, Lifetime lifetime);

}  // namespace millrace::detail

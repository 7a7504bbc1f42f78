#include "studies/program/folder.hpp"

#include "studies/program/capturing.hpp"

namespace clsweep::capture {

std::vector<FileKind> program_files() {
  return {named_in_folders(kernels_file(), list_file)};
}

}  // namespace clsweep::capture

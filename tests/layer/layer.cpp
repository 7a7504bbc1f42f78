#include "layer.hpp"

#include <algorithm>

cl_int clGetLayerInfo(cl_layer_info property, size_t room, void* value, size_t* size) {
  if (property != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  return layer::answer(layer::bytes_of(cl_layer_api_version{CL_LAYER_API_VERSION_100}), room, value, size);
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* driver, cl_uint* entries_used,
                   const cl_icd_dispatch** result) {
  static cl_icd_dispatch table;
  *entries_used = std::min<cl_uint>(entries, sizeof table / sizeof(void*));
  std::memcpy(&table, driver, *entries_used * sizeof(void*));
  layer::install_persona(table);
  layer::install_faults(table);
  layer::install_clock(table);
  layer::install_trace(table);
  layer::install_failing_call(table);
  *result = &table;
  // The loader ignores a layer that it cannot load, so tests look for this line.
  layer::record("loaded");
  return CL_SUCCESS;
}

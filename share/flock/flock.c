/*
 * flock(2) for Node on Linux, which has no other way to call it. `./build` makes the addons.
 * They link to no library, so each loads under both glibc and musl, in any release of Node.
 */
#include <node_api.h>

/* Declared here, so that building for another processor needs none of its C library's headers. */
int flock(int descriptor, int operation);
int *__errno_location(void);

/* flock(descriptor, operation) returns 0, or the error's number. */
static napi_value call_flock(napi_env env, napi_callback_info info) {
  size_t count = 2;
  napi_value arguments[2], result = NULL;
  int32_t descriptor = -1, operation = 0;
  napi_get_cb_info(env, info, &count, arguments, NULL, NULL);
  napi_get_value_int32(env, arguments[0], &descriptor);
  napi_get_value_int32(env, arguments[1], &operation);
  napi_create_int32(env, flock(descriptor, operation) == 0 ? 0 : *__errno_location(), &result);
  return result;
}

napi_value napi_register_module_v1(napi_env env, napi_value exports) {
  napi_value function = NULL;
  napi_create_function(env, "flock", NAPI_AUTO_LENGTH, call_flock, NULL, &function);
  return function;
}

// The structures of ggml that the kernels touch, as llama-cpp-python 0.3.38 lays them out.
//
// Most are in headers that it does not install, and the kernels are built before it is there.
// library.py checks the version before any of this is relied on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ggml {

enum class Type : int { F32 = 0, F16 = 1, Q8_0 = 8, Q4_K = 12, Q6_K = 14, I32 = 26 };
enum class Op : int { NONE = 0, MUL_MAT = 28, GET_ROWS = 39, FLASH_ATTN_EXT = 71 };

struct Buffer;
struct Device;
struct Threadpool;

struct Tensor {
    Type type;
    Buffer* buffer;
    int64_t ne[4];  // The length of each axis,
    size_t nb[4];   // and its stride in bytes.
    Op op;
    int32_t op_params[16];
    int32_t flags;
    Tensor* src[10];
    Tensor* view_src;
    size_t view_offs;
    char* data;
    char name[64];
    void* extra;

    template <class T>
    T* at(int64_t i1, int64_t i2 = 0, int64_t i3 = 0) const {
        return reinterpret_cast<T*>(data + i1 * nb[1] + i2 * nb[2] + i3 * nb[3]);
    }
    // Counted through the three outer axes.
    int64_t rows() const { return ne[1] * ne[2] * ne[3]; }
    template <class T>
    T* row(int64_t index) const {
        return at<T>(index % ne[1], index / ne[1] % ne[2], index / ne[1] / ne[2]);
    }
};

// One of the threads that compute a node together.
struct Thread {
    int index, count;
    size_t work_size;
    char* work;
    Threadpool* pool;
};

struct Operation {
    virtual ~Operation() = default;
    // Each returns false to leave the node to ggml.
    virtual bool work_size(int threads, const Tensor* node, size_t& size) = 0;
    virtual bool compute(Thread* thread, Tensor* node) = 0;
};

struct Extension {
    virtual ~Extension() = default;
    virtual bool supports(Device* device, const Tensor* node) = 0;
    virtual Operation* operation_for(const Tensor* node) = 0;
};

struct BufferType {
    const char* (*name)(BufferType*);
    Buffer* (*allocate)(BufferType*, size_t);
    void* allocate_several;
    size_t (*alignment)(BufferType*);
    void* max_size;
    size_t (*tensor_size)(BufferType*, const Tensor*);
    void* size_of_several;
    void* is_host;
    Device* device;
    Extension* extension;
};

struct Buffer {
    void* free;
    void* (*base)(Buffer*);
    void *init_tensor, *fill_tensor;
    void (*set_tensor)(Buffer*, Tensor*, const void* data, size_t offset, size_t size);
    void *get_tensor, *set_2d, *get_2d, *copy_tensor, *clear, *reset, *several[3];
    BufferType* type;
};

struct Registry {
    int version;
    void *name, *device_count;
    Device* (*device)(Registry*, size_t);
    void* (*function)(Registry*, const char* name);
};

// In the order in which library.py hands them over.
struct Functions {
    void (*barrier)(Threadpool*);
    Registry* (*cpu_registry)();
    BufferType* (*cpu_buffer_type)();
    std::vector<BufferType*>& (*extra_buffer_types)();
};

inline Functions functions;

}  // namespace ggml

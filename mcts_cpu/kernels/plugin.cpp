// Plugs the kernels into ggml's CPU back end, as an extra type of buffer.
//
// Weights are packed as they are loaded into such a buffer, and ggml asks its extension about
// every node of a graph. Both happen only for a thread that has called `use_path`, so other
// models in the process are left alone.
#include <sys/mman.h>

#include <cstring>

#include "attention.h"
#include "matrices.h"

namespace kernels {
namespace {

// Of the thread that loads a model or runs its graph. A node carries it to ggml's other threads.
struct Caller {
    const Path* path = nullptr;
    Attention attention;
};
thread_local Caller caller;

ggml::BufferType buffer_type;

bool is_packed(const ggml::Tensor* tensor) {
    return tensor && tensor->buffer && tensor->buffer->type == &buffer_type;
}

struct Kernels : ggml::Extension, ggml::Operation {
    bool supports(ggml::Device*, const ggml::Tensor* node) override {
        const ggml::Tensor *weights = node->src[0], *other = node->src[1];
        // A load that did not ask for the kernels may still find them in ggml's own list.
        const bool is_wanted = weights && (weights->data || caller.path);
        if (!is_wanted || !is_packed(weights) || !can_pack(*weights)) return false;
        if (node->op == ggml::Op::MUL_MAT) {
            return other->type == ggml::Type::F32 && other->nb[0] == sizeof(float);
        }
        // Some models take views of their other tables.
        return node->op == ggml::Op::GET_ROWS && !std::strcmp(weights->name, "token_embd.weight");
    }

    ggml::Operation* operation_for(const ggml::Tensor* node) override {
        return node->op == ggml::Op::FLASH_ATTN_EXT || is_packed(node->src[0]) ? this : nullptr;
    }

    // The caller's own thread asks this of every node, just before the graph runs.
    bool work_size(int, const ggml::Tensor* node, size_t& size) override {
        const_cast<ggml::Tensor*>(node)->extra = caller.path ? &caller : nullptr;
        caller.attention.forget();
        if (node->op != ggml::Op::MUL_MAT) return false;
        size = product_work_size(*node);
        return true;
    }

    bool compute(ggml::Thread* thread, ggml::Tensor* node) override {
        auto* asker = static_cast<Caller*>(node->extra);
        if (node->op == ggml::Op::FLASH_ATTN_EXT) {
            return asker && Attention::covers(*node) && asker->attention.compute(*thread, *node);
        }
        if (node->op == ggml::Op::GET_ROWS) {
            compute_rows(*thread, *node);
        } else {
            compute_product(asker ? *asker->path : AVX2, *thread, *node);
        }
        return true;
    }
};

ggml::Buffer* allocate(ggml::BufferType* type, size_t size) {
    ggml::BufferType* plain = ggml::functions.cpu_buffer_type();
    ggml::Buffer* buffer = plain->allocate(plain, size);
    if (!buffer) return nullptr;
    // All the weights are read for each token, and small pages would interrupt the stream.
    const auto base = reinterpret_cast<uintptr_t>(buffer->base(buffer));
    madvise(reinterpret_cast<void*>(base & ~uintptr_t{4095}), size, MADV_HUGEPAGE);
    buffer->type = type;
    buffer->get_tensor = buffer->copy_tensor = nullptr;
    // llama.cpp hands over each tensor whole.
    buffer->set_tensor = [](ggml::Buffer*, ggml::Tensor* tensor, const void* data, size_t, size_t) {
        pack_matrix(*tensor, data);
    };
    return buffer;
}

// ggml copies its list of buffer types once, perhaps before we came, so a load is given ours.
void offer_to_loads(ggml::Registry* registry, std::vector<ggml::BufferType*> types) {
    static const auto find_function = registry->function;
    static auto offered = std::move(types);
    offered.insert(offered.begin(), &buffer_type);
    offered.push_back(nullptr);
    registry->function = [](ggml::Registry* self, const char* name) {
        if (!caller.path || std::strcmp(name, "ggml_backend_dev_get_extra_bufts")) {
            return find_function(self, name);
        }
        return reinterpret_cast<void*>(+[](ggml::Device*) { return offered.data(); });
    };
}

}  // namespace
}  // namespace kernels

using namespace kernels;

#pragma GCC visibility push(default)
extern "C" {

const char* sources_digest() { return SOURCES_DIGEST; }

// Once, before the others.
void plug_in(const ggml::Functions* functions) {
    ggml::functions = *functions;
    ggml::Registry* registry = functions->cpu_registry();
    buffer_type.name = [](ggml::BufferType*) { return "CPU_TUNED"; };
    buffer_type.allocate = allocate;
    buffer_type.alignment = [](ggml::BufferType*) { return size_t{64}; };
    buffer_type.tensor_size = [](ggml::BufferType*, const ggml::Tensor* tensor) {
        return packed_size(*tensor);
    };
    buffer_type.device = registry->device(registry, 0);
    buffer_type.extension = new Kernels;  // ggml may ask it until the process ends.
    auto& types = functions->extra_buffer_types();
    offer_to_loads(registry, types);
    types.insert(types.begin(), &buffer_type);
}

// The fastest is 0. Null past the last.
const char* path_name(int index) {
    return index < int(usable_paths().size()) ? usable_paths()[index]->name : nullptr;
}

// For this thread's loads and graphs. -1 stands for ggml's own kernels.
void use_path(int index) { caller.path = index < 0 ? nullptr : usable_paths()[index]; }
}
#pragma GCC visibility pop

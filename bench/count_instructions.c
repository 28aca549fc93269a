/* A plugin for QEMU that prints how many instructions a single-threaded program ran.
 * Debian has no header for plugins, so its functions are declared here. */
#include <stdint.h>
#include <stdio.h>

struct block;
size_t qemu_plugin_tb_n_insns(const struct block *block);
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *block, void (*call)(unsigned, void *),
                                          int flags, void *data);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*call)(uint64_t, struct block *));
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*call)(uint64_t, void *), void *data);

int qemu_plugin_version = PLUGIN_VERSION;
static unsigned long long total;

static void executed(unsigned processor, void *length) { total += (uintptr_t)length; }

static void translated(uint64_t plugin, struct block *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, executed, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void ended(uint64_t plugin, void *data) { fprintf(stderr, "%llu instructions\n", total); }

int qemu_plugin_install(uint64_t plugin, const void *facts, int count, char **arguments) {
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
    qemu_plugin_register_atexit_cb(plugin, ended, NULL);
    return 0;
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A program and a plugin, each with its own libtutex, take two locks in opposite orders. */
#include <dlfcn.h>
#include <tutex.h>

void nest(tutex_mutex_t *outer, tutex_mutex_t *inner);

void nest(tutex_mutex_t *outer, tutex_mutex_t *inner)
{
	tutex_mutex_lock(outer);
	tutex_mutex_lock(inner);
	tutex_mutex_unlock(inner);
	tutex_mutex_unlock(outer);
}

#ifndef PLUGIN
int main(int argc, char **argv)
{
	static tutex_mutex_t first, second;
	void *plugin = dlopen(argv[1], RTLD_NOW);
	typeof(nest) *nest_in_plugin = plugin ? dlsym(plugin, "nest") : NULL;

	if (!nest_in_plugin)
		return 1;

	nest_in_plugin(&first, &second);
	dlclose(plugin);
	nest(&second, &first);
	return 0;
}
#endif

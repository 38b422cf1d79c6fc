/* A shared object cannot have the reference that Jansson's archive makes to libc's stdin. Only
 * json_loadf has it, which the extension never calls. */
void *stdin;

#include "format/application.h"

#include <string.h>

bool is_application_class(const char *name) {
    static const char *const others[] = {"java.",
                                         "javax.",
                                         "jdk.",
                                         "sun.",
                                         "com.sun.",
                                         "android.",
                                         "com.android.",
                                         "dalvik.",
                                         "libcore.",
                                         "kotlin.",
                                         "kotlinx.",
                                         "scala.",
                                         "clojure.lang.",
                                         "androidx.collection.",
                                         "com.google.common.",
                                         "com.github.benmanes.caffeine.",
                                         "org.apache.commons.collections",
                                         "org.eclipse.collections.",
                                         "it.unimi.dsi.",
                                         "gnu.trove.",
                                         "org.jctools.",
                                         "io.netty.buffer.",
                                         "io.netty.util.",
                                         "<"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (name[0] == others[i][0] && strncmp(name, others[i], strlen(others[i])) == 0)
            return false;
    return name[0] && name[strlen(name) - 1] != ']' && !strstr(name, "$$Lambda");
}

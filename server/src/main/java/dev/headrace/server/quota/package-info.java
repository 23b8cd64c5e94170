/** Counts clients' bytes against their quotas, and holds back the connections that are over them. */
@NullMarked
package dev.headrace.server.quota;

import org.jspecify.annotations.NullMarked;

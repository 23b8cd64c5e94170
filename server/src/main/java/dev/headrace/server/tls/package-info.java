/** Keys and certificates: reading them from files, following those files as they change, and issuing new ones. */
@NullMarked
package dev.headrace.server.tls;

import org.jspecify.annotations.NullMarked;

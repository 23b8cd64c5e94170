/** The handlers that create, describe and delete ACLs. */
@NullMarked
package dev.headrace.server.api.acls;

import org.jspecify.annotations.NullMarked;

/** The HTTP routes that show and change users and ACLs. */
@NullMarked
package dev.headrace.server.access;

import org.jspecify.annotations.NullMarked;

/**
 * Bearer tokens, for HTTP and for OAUTHBEARER alike: those that the cluster issues, and those of an identity provider.
 * Nimbus parses and checks them, and is loaded when the first one comes.
 */
@NullMarked
package dev.headrace.server.token;

import org.jspecify.annotations.NullMarked;

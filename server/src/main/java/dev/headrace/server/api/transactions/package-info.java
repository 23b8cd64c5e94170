/** The handlers of the requests that go to a transaction's coordinator. */
@NullMarked
package dev.headrace.server.api.transactions;

import org.jspecify.annotations.NullMarked;

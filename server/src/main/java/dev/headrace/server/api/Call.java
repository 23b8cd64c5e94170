package dev.headrace.server.api;

import dev.headrace.cluster.Actor;
import dev.headrace.protocol.Scheduler;
import java.util.concurrent.Executor;

/**
 * What is known of a request besides its body.
 *
 * @param clientId the header's client id; empty when the client sent none
 * @param loop the connection's event loop
 * @param connectionId no other connection to this process has it
 * @param afterReply runs a task once the reply has left the process, or never will. Give it one, before replying
 */
public record Call(
        short version, String clientId, Caller caller, Scheduler loop, long connectionId, Executor afterReply) {
    public Actor actor() {
        return caller.using(clientId);
    }
}

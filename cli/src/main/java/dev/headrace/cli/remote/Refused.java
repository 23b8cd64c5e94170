package dev.headrace.cli.remote;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.server.http.Problem;
import java.net.HttpURLConnection;

/** A node's refusal of a call. Unless it is caught, it ends the command with the node's own words. */
public final class Refused extends Failure {
    private static final int TOO_MANY_REQUESTS = 429;

    private final int status;
    private final String code;

    Refused(int status, JsonNode problem) {
        super(EXIT_FAILED, problem.path("detail").asText("HTTP status " + status), null);
        this.status = status;
        this.code = problem.path("code").asText();
    }

    public String code() {
        return code;
    }

    /** Whether the trouble is this node's own and, for a change, it has certainly done nothing. */
    boolean leavesOthersToAsk(boolean readOnly) {
        return status == TOO_MANY_REQUESTS
                || code.equals(Problem.NOT_READY)
                || (readOnly && status >= HttpURLConnection.HTTP_INTERNAL_ERROR);
    }
}

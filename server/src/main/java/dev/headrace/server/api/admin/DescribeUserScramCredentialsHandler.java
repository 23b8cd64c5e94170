package dev.headrace.server.api.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.User;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData.UserName;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.CredentialInfo;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.DescribeUserScramCredentialsResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** Lists users with the mechanisms and iterations of their credentials, and never a salt or a key. */
record DescribeUserScramCredentialsHandler(Cluster cluster)
        implements Handler<DescribeUserScramCredentialsRequestData, DescribeUserScramCredentialsResponseData> {
    private static final Api<DescribeUserScramCredentialsRequestData> API = Api.of(
            ApiKeys.DESCRIBE_USER_SCRAM_CREDENTIALS,
            DescribeUserScramCredentialsRequestData.class,
            0,
            0,
            Permission.onCluster(AclOperation.DESCRIBE));

    @Override
    public Api<DescribeUserScramCredentialsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<DescribeUserScramCredentialsResponseData> handle(
            DescribeUserScramCredentialsRequestData request, Call call) {
        Logins logins = cluster.image().logins();
        List<String> names = request.users() == null || request.users().isEmpty()
                ? logins.users().stream().map(User::name).toList()
                : request.users().stream().map(UserName::name).toList();
        Set<String> repeated = RequestItems.repeated(names, name -> name);
        return completedFuture(new DescribeUserScramCredentialsResponseData()
                .setResults(names.stream()
                        .distinct()
                        .map(name -> describe(name, logins, repeated))
                        .toList()));
    }

    private static DescribeUserScramCredentialsResult describe(String name, Logins logins, Set<String> repeated) {
        var result = new DescribeUserScramCredentialsResult().setUser(name);
        User user = logins.user(name);
        if (repeated.contains(name)) {
            return result.setErrorCode(Errors.DUPLICATE_RESOURCE.code())
                    .setErrorMessage("The request names " + Text.quote(name) + " twice; name it once");
        }
        if (user == null) {
            return result.setErrorCode(Errors.RESOURCE_NOT_FOUND.code())
                    .setErrorMessage("There is no user " + Text.quote(name));
        }
        return result.setCredentialInfos(user.credentials().stream()
                .sorted(Comparator.comparing(Credential::mechanism))
                .map(credential -> new CredentialInfo()
                        .setMechanism(credential.mechanism().type())
                        .setIterations(credential.iterations()))
                .toList());
    }
}

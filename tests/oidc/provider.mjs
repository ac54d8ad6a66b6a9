// A third party's authorization server, set up as an EHR's would be for one public client.
import { Provider } from "oidc-provider";

const { port, redirect, fhir, scopes } = JSON.parse(process.argv[2]);

new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    {
      client_id: "praxis",
      application_type: "native",
      token_endpoint_auth_method: "none",
      grant_types: ["authorization_code", "refresh_token"],
      redirect_uris: [redirect],
    },
    { client_id: "gateway", client_secret: "gateway", grant_types: [], response_types: [] },
  ],
  scopes: ["openid", "offline_access", ...scopes],
  claims: { openid: ["sub"], fhirUser: ["fhirUser"] },
  conformIdTokenClaims: false,
  findAccount: (_, id) => ({
    accountId: id,
    claims: () => ({ sub: id, fhirUser: `${fhir}/Practitioner/${id}` }),
  }),
  extraParams: {
    aud(_, value) {
      if (value !== fhir) throw new Error("aud must be the FHIR base address");
    },
  },
  pkce: { required: () => true },
  // SMART, unlike OpenID Connect, grants offline access without prompt=consent.
  issueRefreshToken: () => true,
  rotateRefreshToken: true,
  features: {
    introspection: { enabled: true, allowedPolicy: () => true },
    revocation: { enabled: true },
  },
}).listen(port, "127.0.0.1", () => console.log("ready"));

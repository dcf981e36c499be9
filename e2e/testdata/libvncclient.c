/* Usage: client CA_FILE PORT FIRST_X SECOND_X Y. Prints the pixel at the second point, types, and clicks both. */
#include <rfb/rfbclient.h>

static char *ca_file;
static int painted;

static rfbCredential *trust(rfbClient *client, int type) {
  rfbCredential *credential = calloc(1, sizeof *credential);
  credential->x509Credential.x509CACertFile = strdup(ca_file);
  return credential;
}

static void note_frame(rfbClient *client) { painted = 1; }

int main(int argc, char **argv) {
  rfbClient *client = rfbGetClient(8, 3, 4);
  int y = atoi(argv[5]);
  ca_file = argv[1];
  client->serverHost = strdup("127.0.0.1");
  client->serverPort = atoi(argv[2]);
  client->GetCredential = trust;
  client->FinishedFrameBufferUpdate = note_frame;
  if (!rfbInitClient(client, NULL, NULL)) return 1;
  while (!painted)
    if (!HandleRFBServerMessage(client)) return 1;
  uint8_t *pixel = client->frameBuffer + 4 * (y * client->width + atoi(argv[4]));
  printf("%02x%02x%02x\n", pixel[0], pixel[1], pixel[2]);
  for (const char *key = "Hi!"; *key; key++) {
    SendKeyEvent(client, *key, TRUE);
    SendKeyEvent(client, *key, FALSE);
  }
  for (int index = 3; index <= 4; index++) {
    SendPointerEvent(client, atoi(argv[index]), y, rfbButton1Mask);
    SendPointerEvent(client, atoi(argv[index]), y, 0);
  }
  rfbClientCleanup(client);
  return 0;
}

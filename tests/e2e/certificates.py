"""A certificate authority for one test."""

import ssl
import subprocess

NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]


def openssl(*arguments, **options):
    return subprocess.run(["openssl", *arguments], check=True, capture_output=True, **options).stdout


class Authority:
    def __init__(self, directory, name="ca"):
        self.directory, self.certificate, self.key = directory, f"{directory}/{name}.crt", f"{directory}/{name}.key"
        openssl("req", "-x509", *NEW_KEY, "-subj", f"/CN={name}", "-keyout", self.key, "-out", self.certificate)

    def issue(self, name, valid_for="DNS:localhost,IP:127.0.0.1", days=1):
        """The settings that name its files. With `days` at -1 it has expired."""
        files = {"certificate": f"{self.directory}/{name}.crt", "key": f"{self.directory}/{name}.key"}
        subject = ["-subj", f"/CN={name}", "-addext", f"subjectAltName={valid_for}"]
        request = openssl("req", "-new", *NEW_KEY, *subject, "-keyout", files["key"])
        signer = ["-CA", self.certificate, "-CAkey", self.key, "-copy_extensions", "copy"]
        openssl("x509", "-req", *signer, "-days", str(days), "-out", files["certificate"], input=request)
        return files

    def client(self, files=None):
        context = ssl.create_default_context(cafile=self.certificate)
        if files:
            context.load_cert_chain(files["certificate"], files["key"])
        return context

import{bb as o}from"./index-CIlMOL5y.js";const t=o(null);export{t as s};
